import { join } from 'node:path';
import { z } from 'zod';
import { RecordFile } from '../cli/record-file.ts';
import { entriesOf } from '../cli/state-folder.ts';
import { type Tokens, totalOf } from '../cli/token-cost.ts';
import { codexHome } from './codex-home.ts';

/** codex counts cached tokens among the input. */
export const codexTokensSchema = z
  .object({ input_tokens: z.number(), cached_input_tokens: z.number().default(0), output_tokens: z.number() })
  .transform(
    (usage): Tokens => ({
      input: usage.input_tokens - usage.cached_input_tokens,
      cachedInput: usage.cached_input_tokens,
      output: usage.output_tokens,
    }),
  );

const WANTED = /"type":"(turn_context|token_usage_record|token_count)"/;
const recordSchema = z.object({
  payload: z.object({
    model: z.string().optional(),
    // Written as soon as a reply is complete. `info` follows when its commands have ended.
    thread_token_usage: codexTokensSchema.optional(),
    info: z.object({ total_token_usage: codexTokensSchema }).nullish(),
  }),
});

/** codex's own record of a conversation: the only word on the model, and on a turn that is running or has failed. */
export class Rollout {
  model: string | undefined;
  /** Of the whole conversation. undefined while the file has not been found. */
  tokens: Tokens | undefined;
  #file: RecordFile | undefined;

  readonly id: string;

  constructor(id: string) {
    this.id = id;
  }

  catchUp(): void {
    this.#file ??= this.#open();
    this.#file?.catchUp();
  }

  count(tokens: Tokens): void {
    if (!this.tokens || totalOf(tokens) > totalOf(this.tokens)) this.tokens = tokens;
  }

  #open(): RecordFile | undefined {
    const path = findRollout(this.id);
    if (path === undefined) return undefined;
    this.count({ input: 0, cachedInput: 0, output: 0 });
    return new RecordFile(path, WANTED, (record) => {
      const payload = recordSchema.safeParse(record).data?.payload;
      const tokens = payload?.thread_token_usage ?? payload?.info?.total_token_usage;
      if (tokens) this.count(tokens);
      this.model = payload?.model ?? this.model;
    });
  }
}

/** It is filed under the local day on which it began, and its id is a UUID that starts with that moment. */
function findRollout(id: string): string | undefined {
  const began = Number.parseInt(id.replace('-', '').slice(0, 12), 16);
  for (const moment of [new Date(began), new Date(began + 60_000)]) {
    const day = [moment.getFullYear(), moment.getMonth() + 1, moment.getDate()].map((part) =>
      String(part).padStart(2, '0'),
    );
    const folder = join(codexHome(), 'sessions', ...day);
    const name = entriesOf(folder).find((entry) => entry.endsWith(`${id}.jsonl`));
    if (name) return join(folder, name);
  }
  return undefined;
}
