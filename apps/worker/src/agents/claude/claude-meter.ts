import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Usage } from '#shared/protocol/usage';
import { RecordFile } from '../cli/record-file.ts';
import { entriesOf } from '../cli/state-folder.ts';
import { type Tokens, totalOf } from '../cli/token-cost.ts';
import { modelUsageSchema, type ReplyUsage } from './claude-events.ts';
import { claudeHome } from './claude-home.ts';

/** claude's own count, which runs on across resumes. */
export type Totals = Record<'tokens' | 'costUsd', number>;

const costStateSchema = z.object({ totalCostUSD: z.number(), modelUsage: modelUsageSchema });

/** One lane's usage. Tokens are counted as replies stream in, but claude names a cost only when it ends. */
export class ClaudeMeter {
  readonly #before: Totals;
  readonly #streamed: Tokens = { input: 0, cachedInput: 0, output: 0 };
  #reply: Tokens = { ...this.#streamed };
  #closing: Totals | undefined;

  constructor(before: Partial<Totals> = {}) {
    this.#before = { tokens: 0, costUsd: 0, ...before };
  }

  get totals(): Totals {
    return this.#closing ?? this.#before;
  }

  startReply(usage: ReplyUsage): void {
    this.#reply = { input: 0, cachedInput: 0, output: 0 };
    this.continueReply(usage);
  }

  /** A reply's counts are cumulative, and a later event may leave some out. */
  continueReply(usage: ReplyUsage): void {
    const counts = {
      input: (usage.input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0),
      cachedInput: usage.cache_read_input_tokens ?? 0,
      output: usage.output_tokens ?? 0,
    };
    for (const kind of ['input', 'cachedInput', 'output'] as const) {
      const more = Math.max(0, counts[kind] - this.#reply[kind]);
      this.#reply[kind] += more;
      this.#streamed[kind] += more;
    }
  }

  close(totals: Totals): void {
    this.#closing = totals;
  }

  /** A lane that is stopped prints no result, but leaves its totals in its transcript. */
  closeFromTranscript(sessionId: string): void {
    if (this.#closing) return;
    const projects = join(claudeHome(), 'projects');
    const path = entriesOf(projects)
      .map((project) => join(projects, project, `${sessionId}.jsonl`))
      .find((file) => existsSync(file));
    if (path === undefined) return;
    new RecordFile(path, /^\{"type":"cost-state"/, (record) => {
      const state = costStateSchema.safeParse(record).data;
      if (state && state.modelUsage > this.#before.tokens)
        this.close({ tokens: state.modelUsage, costUsd: state.totalCostUSD });
    }).catchUp();
  }

  /** `estimate` prices the tokens of a lane for which claude has named no cost. */
  usage(estimate: (tokens: Tokens) => number | null): Usage {
    const streamed = totalOf(this.#streamed);
    const tokens = this.totals.tokens - this.#before.tokens;
    if (!this.#closing || tokens < 0) return { tokens: streamed, costUsd: estimate(this.#streamed) };
    return { tokens: Math.max(tokens, streamed), costUsd: this.totals.costUsd - this.#before.costUsd };
  }
}
