import type { AutotuneConfig } from '../autotune/state.ts';
import type { PostedEvent, Rejection } from '../protocol/events.ts';
import type { TaskCard } from '../protocol/jobs.ts';
import type { Blocker } from '../protocol/work.ts';
import type { Ending, Limits, Run } from './state.ts';

interface Opening {
  limits: Limits;
  base: Run['base'];
  warnings: string[];
  autotune?: AutotuneConfig;
}

/** What the producer itself decides. These go straight to the reducer. */
type ProducerEvent =
  | ({ type: 'run-started'; id: string; branch: string; backlog: string; at: number } & Opening)
  | ({ type: 'run-resumed' } & Opening)
  | { type: 'dispatched'; task: TaskCard; token: string }
  | { type: 'refused'; task: TaskCard; blocker: Blocker }
  | { type: 'landing-started'; token: string }
  /** The result branch has moved. */
  | {
      type: 'landed';
      token: string;
      landed: { taskId: string; token: string; commit: string }[];
      rejected: Rejection[];
    }
  /** The result branch says otherwise than the ledger, and it is right. Without a commit, the task is not on it. */
  | { type: 'reconciled'; task: TaskCard; commit?: string }
  | { type: 'warned'; warning: string }
  | { type: 'cancelled'; ending: Ending }
  | { type: 'run-ended'; ending: Ending; at: number };

export type LedgerEvent = PostedEvent | ProducerEvent;
export type EventOf<Type extends LedgerEvent['type']> = Extract<LedgerEvent, { type: Type }>;
