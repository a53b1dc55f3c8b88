import type { Lane } from '#shared/protocol/events';
import type { CycleJob } from '#shared/protocol/jobs';
import type { AgentPause } from '#shared/protocol/presence';
import type { Blocker } from '#shared/protocol/work';
import type { Budget } from '../budget.ts';
import type { Journal } from '../journal.ts';
import type { Roster } from '../lanes/roster.ts';
import type { Workshop } from '../site.ts';

/** What a cycle needs from the rest of the fleet. */
export interface Fleet {
  workerName: string;
  /** Redis's clock. */
  now(): number;
  acquirePermit(signal: AbortSignal): Promise<{ lost: AbortSignal; release(): Promise<void> }>;
  pauseAgent(pause: AgentPause): void;
  reportLane(job: CycleJob, lane: Lane): void;
}

/** One attempt at one task. */
export interface Cycle {
  job: CycleJob;
  workshop: Workshop;
  roster: Roster;
  fleet: Fleet;
  journal: Journal;
  /** Aborted when the run is cancelled, the lease lapses or the task's budget is used up. */
  signal: AbortSignal;
  budget: Budget;
}

/** Ends a cycle without landing, and defers its task. */
export class Blocked extends Error {
  readonly blocker: Blocker;

  constructor(blocker: Blocker) {
    super(blocker.detail);
    this.blocker = blocker;
  }
}

/** Ends a job through no fault of its task, which is then ready again. */
export class Interrupted extends Error {}
