import type { Activity } from '#shared/protocol/presence';

export type Step = Pick<Activity, 'phase' | 'agent' | 'candidate' | 'running'>;

/** One step's output. The step shows in `status` until it is disposed. */
export interface StepLog extends AsyncDisposable {
  write(text: string): void;
}

/** Where a job says what it is doing. */
export type Journal = (step: Step) => StepLog;
