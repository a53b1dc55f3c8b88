import { UNKNOWN_USAGE } from '#shared/protocol/usage';
import type { RunSettings } from '#shared/settings/schema';
import type { LaneEnd, LaneRequest } from '../agent.ts';
import type { Progress } from '../cli/run-cli.ts';
import { costOf } from '../cli/token-cost.ts';
import { claudeEnd, type Trouble } from './claude-end.ts';
import { type Block, eventSchema } from './claude-events.ts';
import { ClaudeMeter } from './claude-meter.ts';

export class ClaudeProgress implements Progress {
  commands = 0;
  end: LaneEnd | undefined;
  readonly #meter: ClaudeMeter;
  readonly #trouble: Trouble = {};
  #session: { id: string; model: string } | undefined;

  constructor(
    private readonly lane: LaneRequest,
    private readonly log: (text: string) => void,
    private readonly prices: RunSettings['prices'],
  ) {
    this.#meter = new ClaudeMeter(lane.conversation?.totals);
  }

  hear(value: unknown): void {
    const event = eventSchema.safeParse(value).data;
    switch (event?.type) {
      case 'system':
        if (event.subtype === 'init') this.#session = { id: event.session_id, model: event.model };
        else this.log(`Trying again after ${event.error}`);
        break;
      case 'stream_event':
        if (event.event.type === 'message_start') this.#meter.startReply(event.event.message.usage);
        else this.#meter.continueReply(event.event.usage);
        break;
      case 'assistant':
      case 'user':
        this.#trouble.errorClass = event.error ?? undefined;
        for (const block of event.message.content) this.#hearBlock(block);
        break;
      case 'rate_limit_event': {
        const { status, resetsAt } = event.rate_limit_info;
        this.#trouble.resetsAt = status === 'rejected' ? (resetsAt ?? undefined) : undefined;
        break;
      }
      case 'result':
        this.#meter.close({ tokens: event.modelUsage, costUsd: event.total_cost_usd });
        this.end = claudeEnd(event, this.#trouble, this.lane.duty === 'review');
        break;
      case undefined:
    }
  }

  account(hasExited: boolean) {
    if (!this.#session) return { usage: UNKNOWN_USAGE };
    const { id, model } = this.#session;
    if (hasExited) this.#meter.closeFromTranscript(id);
    return {
      usage: this.#meter.usage((tokens) => costOf(tokens, this.prices, [this.lane.model, model, 'claude'])),
      conversation: { agent: 'claude', id, totals: this.#meter.totals },
    };
  }

  #hearBlock({ type, text, name, input, content }: Block): void {
    if (type !== 'tool_use') return this.log(text ?? content);
    if (name !== 'Bash') return this.log(`${name} ${input.file_path ?? input.pattern ?? ''}`);
    this.commands++;
    this.log(`$ ${input.command}`);
  }
}
