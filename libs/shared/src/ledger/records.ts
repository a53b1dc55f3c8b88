import type { TaskCard } from '../protocol/jobs.ts';
import type { Blocker } from '../protocol/work.ts';
import type { Change, Ledger, Run, TaskRecord } from './state.ts';

/** The record of this very task. One left by an older task with the same id is not. */
export function recordOf(ledger: Ledger, id: string, digest: string | undefined): TaskRecord | undefined {
  const record = ledger.tasks.get(id);
  return record?.task.members[0]?.digest === digest ? record : undefined;
}

/** The task's record as of the given run, in which counts start again. */
export function recordFor(ledger: Ledger, task: TaskCard, runId: string): TaskRecord {
  const fresh: TaskRecord = { task, runId, status: { state: 'ready' }, deaths: 0, lanes: [] };
  const known = recordOf(ledger, task.id, task.members[0]?.digest);
  if (known?.runId === runId) return { ...known, task };
  if (!known || known.status.state === 'completed') return fresh;
  return { ...known, task, runId, deaths: 0, lanes: [] };
}

/** Whether this run has already finished with the task, one way or the other. */
export function isSettled(ledger: Ledger, run: Run, id: string): boolean {
  const record = ledger.tasks.get(id);
  return record?.runId === run.id && (record.status.state === 'completed' || record.status.state === 'deferred');
}

/** The record of a cycle, if the token is still its own. */
export function cycleOf(ledger: Ledger, { taskId, token }: { taskId?: string; token: string }): TaskRecord | undefined {
  const record = taskId === undefined ? undefined : ledger.inFlight.get(taskId);
  return record?.status.state === 'cycling' && record.status.token === token ? record : undefined;
}

export function defer(run: Run, record: TaskRecord, blocker: Blocker, token?: string): Required<Change> {
  const { reason, detail, candidates, work, evidence } = blocker;
  const status = { state: 'deferred', token, reason, detail, candidates } as const;
  return {
    run: { ...run, deferred: run.deferred + 1, blockers: run.blockers + 1 },
    tasks: [{ ...record, status, work, evidence, resume: undefined, history: `${reason}: ${detail}` }],
  };
}

export function deferWithoutBlocking(run: Run, record: TaskRecord, blocker: Blocker): Change {
  const change = defer(run, record, blocker);
  return { ...change, run: { ...change.run, blockers: run.blockers } };
}

/** Takes a task out of flight and keeps what has been paid for. */
export function release(record: TaskRecord): TaskRecord {
  const { status } = record;
  if (status.state === 'gated') return { ...record, status: { state: 'ready', gated: status.gated } };
  const resume = record.resume ?? (status.state === 'cycling' ? { token: status.token, round: 0 } : undefined);
  return { ...record, status: { state: 'ready' }, resume };
}
