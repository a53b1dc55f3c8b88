import type { Rejection } from '../protocol/events.ts';
import type { EventOf } from './events.ts';
import { defer, recordFor } from './records.ts';
import type { Change, Ledger, Run, TaskRecord } from './state.ts';

export function startLanding(run: Run, { token }: EventOf<'landing-started'>): Change {
  return run.landing || run.ending ? {} : { run: { ...run, landing: { token } } };
}

export function check(run: Run, event: EventOf<'checked'>): Change {
  if (run.landing?.token !== event.token) return {};
  const green = event.setupPassed && event.validation.passed !== false;
  return { run: { ...run, landing: undefined, base: green ? 'green' : 'red' } };
}

export function land(ledger: Ledger, before: Run, event: EventOf<'landed'>): Change {
  if (before.landing?.token !== event.token || before.ending) return {};
  let run: Run = { ...before, landing: undefined };
  const tasks = new Map<string, TaskRecord>();
  const waiting = (attempt: { taskId: string; token: string }) =>
    tasks.has(attempt.taskId) ? undefined : gatedRecord(ledger, attempt);

  for (const landed of event.landed) {
    const record = waiting(landed);
    if (!record) continue;
    run = { ...run, completed: run.completed + 1, blockers: 0, base: 'green' };
    tasks.set(landed.taskId, completed(record, landed.commit));
  }
  for (const rejection of event.rejected) {
    const record = waiting(rejection);
    if (!record) continue;
    const change = sendBack(run, record, rejection);
    run = change.run;
    for (const changed of change.tasks) tasks.set(rejection.taskId, changed);
  }
  return { run, tasks: [...tasks.values()] };
}

export function reconcile(ledger: Ledger, run: Run, { task, commit }: EventOf<'reconciled'>): Change {
  const record = recordFor(ledger, task, run.id);
  const counted = record.status.state === 'completed';
  if (commit === undefined) {
    if (!counted) return {};
    return { run: { ...run, completed: run.completed - 1 }, tasks: [{ ...record, status: { state: 'ready' } }] };
  }
  if (counted || run.ending) return {};
  return { run: { ...run, completed: run.completed + 1, blockers: 0 }, tasks: [completed(record, commit)] };
}

/** The record of gated work, if the token is still its own. */
export function gatedRecord(ledger: Ledger, { taskId, token }: { taskId: string; token: string }) {
  const record = ledger.inFlight.get(taskId);
  return record?.status.state === 'gated' && record.status.token === token
    ? { ...record, status: record.status }
    : undefined;
}

const completed = (record: TaskRecord, commit: string): TaskRecord => ({
  ...record,
  status: { state: 'completed', commit },
  resume: undefined,
  note: undefined,
  history: undefined,
});

function sendBack(run: Run, record: NonNullable<ReturnType<typeof gatedRecord>>, rejection: Rejection) {
  const { token, reason, detail } = rejection;
  const { work, round, evidence } = record.status.gated;
  if (round >= run.limits.repairs) {
    return defer(run, record, { reason, detail, work, evidence: { ...evidence, ready: false } }, token);
  }
  const resume = { work, round: round + 1, feedback: detail };
  const returned: TaskRecord = { ...record, status: { state: 'returned' }, resume };
  return { run, tasks: [returned] };
}
