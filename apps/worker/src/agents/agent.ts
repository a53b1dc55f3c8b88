import type { Usage } from '#shared/protocol/usage';
import type { Verdict } from '#shared/protocol/verdict';
import type { Effort } from '#shared/settings/schema';
import type { RunProcess, Workplace } from '../process/process.ts';

/** A coding CLI. */
export interface Agent {
  name: string;
  /** What it can tell about spend: tokens and cost, tokens alone (a cost then needs `prices`), or nothing. */
  reports: 'cost' | 'tokens' | 'nothing';
  /** Whether it can run here. Costs nothing, gives up after 30 s and fails closed. */
  probe(): Promise<Login>;
  /** Never rejects for anything that the CLI does. */
  run(lane: LaneRequest): Promise<LaneResult>;
}

export type Login =
  /** `account` is equal on machines that share a usage limit, and reveals no secret. */
  | { ok: true; account: string; billsApiKey: boolean }
  /** `problem` names the cause and the fix. */
  | { ok: false; problem: string };

export interface LaneRequest {
  /** Only `implement` may change files, and only `review` ends with a verdict. */
  duty: 'implement' | 'plan' | 'review';
  prompt: string;
  model?: string;
  effort?: Effort;
  /** An earlier lane's conversation to continue. If it is gone, the lane starts afresh with the same prompt. */
  conversation?: Conversation;
  /** Saves the slot's files so far. For an agent that is about to run a clean-up which Sluice does not control. */
  saveWork?: () => Promise<void>;
  /** 0 is unlimited. */
  maxCommands: number;
  /** What is left of the run's cost guard, if there is one. */
  budgetUsd?: number;
  /** SLUICE_ROLE, SLUICE_TASK_ID and so on. */
  env: Record<string, string>;
  workplace: Workplace;
  runProcess: RunProcess;
  /** Whether `runProcess` confines the CLI. */
  sandboxed: boolean;
  signal: AbortSignal;
  /** What the lane is doing, for people to read: one or more whole lines, each with its newline. */
  onLog: (text: string) => void;
  /** This lane's usage so far, whenever it grows. */
  onUsage: (usage: Usage) => void;
}

/** Opaque to all but the agent that made it. */
export interface Conversation {
  agent: string;
  id: string;
  /** The CLI's running totals, which a resumed lane subtracts. */
  totals: Record<string, number>;
}

export type LaneEnd =
  /** A review without a well-formed verdict is still `finished`, with no verdict. */
  | { kind: 'finished'; message: string; verdict?: Verdict }
  /** A usage or rate limit. The wait is relative, because this machine's clock may be wrong. */
  | { kind: 'limited'; detail: string; retryAfterSeconds?: number }
  /** The service is down or cannot be reached. */
  | { kind: 'outage'; detail: string }
  /** An expired login or no credit: waiting will not help. */
  | { kind: 'locked-out'; detail: string }
  /** A crash, or the command cap. */
  | { kind: 'failed'; detail: string }
  /** The request's signal ended it. */
  | { kind: 'aborted' };

export interface LaneResult {
  end: LaneEnd;
  /** Of this lane alone, also when it failed or resumed a conversation. */
  usage: Usage;
  conversation?: Conversation;
}
