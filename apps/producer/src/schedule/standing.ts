import { recordOf } from '#shared/ledger/records';
import { type Ledger, type TaskRecord, isInFlight } from '#shared/ledger/state';
import type { OutlineTask } from '../plan/outline.ts';

/** Where a task stands in the ledger's run, dependencies aside. */
export type Standing =
  | { state: 'completed' | 'running' | 'deferred'; record: TaskRecord }
  | { state: 'done' }
  | { state: 'held'; why: string }
  /** `turn`: 0 for work that only has to land, 1 for fresh tasks, 2 for those that an earlier run deferred. */
  | { state: 'open'; turn: 0 | 1 | 2 };

export function standingOf(task: OutlineTask, ledger: Ledger): Standing {
  const latest = ledger.tasks.get(task.id);
  const isOfThisRun = latest !== undefined && latest.runId === ledger.run?.id;
  // These hold even if the task's text has been edited since it was dispatched.
  if (isOfThisRun && latest.status.state === 'completed') return { state: 'completed', record: latest };
  if (latest && isInFlight(latest)) return { state: 'running', record: latest };
  if (task.state === 'done') return { state: 'done' };

  const record = recordOf(ledger, task.id, task.digest);
  const status = record?.status;
  if (status?.state === 'skipped') return status.done ? { state: 'done' } : { state: 'held', why: 'skipped' };
  if (task.state === 'held') return { state: 'held', why: task.why ?? 'held' };
  if (isOfThisRun && latest.status.state === 'deferred') return { state: 'deferred', record: latest };
  if (record && status?.state === 'deferred') {
    // A new attempt would pay for the candidates again, and void the ones that wait for a person.
    return status.reason === 'needs-selection' ? { state: 'deferred', record } : { state: 'open', turn: 2 };
  }
  return { state: 'open', turn: status?.state === 'ready' && status.gated ? 0 : 1 };
}

export const isFinished = ({ state }: Standing): boolean => state === 'completed' || state === 'done';
