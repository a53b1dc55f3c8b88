import { z } from 'zod';
import { UNKNOWN_USAGE } from '#shared/protocol/usage';
import type { RunSettings } from '#shared/settings/schema';
import type { LaneEnd, LaneRequest } from '../agent.ts';
import type { Progress } from '../cli/run-cli.ts';
import { costOf, totalOf } from '../cli/token-cost.ts';
import { readVerdict } from '../read-verdict.ts';
import { trailingJson } from '../trailing-json.ts';
import { codexFailure } from './codex-failure.ts';
import { codexTokensSchema, Rollout } from './codex-rollout.ts';

/** A rate limit that has lasted this long is better waited out without a permit. */
const PATIENCE_SECONDS = 20;
const RETRY_NOTICE = /^Reconnecting\.\.\. (?<attempt>\d+)\/\d+ \((?<cause>.*)\)$/s;

const itemSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('command_execution'),
    id: z.string(),
    command: z.string(),
    aggregated_output: z.string(),
  }),
  z.object({ type: z.literal('file_change'), changes: z.array(z.object({ path: z.string(), kind: z.string() })) }),
  z.object({ type: z.literal('agent_message'), text: z.string() }),
  z.object({ type: z.literal('error'), message: z.string() }),
]);

const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: z.guid() }),
  z.object({ type: z.enum(['item.started', 'item.completed']), item: itemSchema }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({ type: z.literal('turn.completed'), usage: codexTokensSchema.optional() }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
]);

export class CodexProgress implements Progress {
  end: LaneEnd | undefined;
  readonly #commands = new Set<string>();
  #message = '';
  #rollout: Rollout | undefined;
  #firstRetryAt = 0;

  constructor(
    private readonly lane: LaneRequest,
    private readonly log: (text: string) => void,
    private readonly prices: RunSettings['prices'],
  ) {}

  get commands(): number {
    return this.#commands.size;
  }

  hear(value: unknown): void {
    const event = eventSchema.safeParse(value).data;
    switch (event?.type) {
      case 'thread.started':
        this.#rollout = new Rollout(event.thread_id);
        break;
      case 'item.started':
      case 'item.completed':
        this.#hearItem(event.item, event.type === 'item.completed');
        break;
      case 'error':
        this.log(event.message);
        this.#hearRetry(event.message);
        break;
      case 'turn.completed': {
        if (event.usage) this.#rollout?.count(event.usage);
        const verdict = this.lane.duty === 'review' ? readVerdict(trailingJson(this.#message)) : undefined;
        this.end = { kind: 'finished', message: this.#message, verdict };
        break;
      }
      case 'turn.failed':
        this.end = codexFailure(event.error.message);
        break;
      case undefined:
    }
  }

  account() {
    if (!this.#rollout) return { usage: UNKNOWN_USAGE };
    this.#rollout.catchUp();
    const { id, model, tokens: totals } = this.#rollout;
    const before = this.lane.conversation?.totals ?? {};
    const conversation = { agent: 'codex', id, totals: totals ?? before };
    if (!totals) return { usage: UNKNOWN_USAGE, conversation };
    const since = (kind: keyof typeof totals) => Math.max(0, totals[kind] - (before[kind] ?? 0));
    const tokens = { input: since('input'), cachedInput: since('cachedInput'), output: since('output') };
    const costUsd = costOf(tokens, this.prices, [this.lane.model, model, 'codex']);
    return { usage: { tokens: totalOf(tokens), costUsd }, conversation };
  }

  #hearItem(item: z.infer<typeof itemSchema>, isComplete: boolean): void {
    if (item.type === 'command_execution' && !this.#commands.has(item.id)) {
      this.#commands.add(item.id);
      this.log(`$ ${item.command}`);
    }
    if (!isComplete) return;
    if (item.type === 'command_execution') this.log(item.aggregated_output);
    else if (item.type === 'file_change') this.log(item.changes.map(({ kind, path }) => `${kind} ${path}`).join('\n'));
    else if (item.type === 'error') this.log(item.message);
    else {
      this.#message = item.text;
      this.log(item.text);
    }
  }

  /** codex sits out any Retry-After, five times over. */
  #hearRetry(message: string): void {
    const { attempt, cause = '' } = RETRY_NOTICE.exec(message)?.groups ?? {};
    if (attempt === '1' || this.#firstRetryAt === 0) this.#firstRetryAt = performance.now();
    const waited = Math.round((performance.now() - this.#firstRetryAt) / 1000);
    const failure = codexFailure(cause);
    if (failure.kind === 'limited' && waited >= PATIENCE_SECONDS) this.end = { ...failure, retryAfterSeconds: waited };
  }
}
