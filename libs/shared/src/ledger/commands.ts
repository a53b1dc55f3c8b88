import type { EventOf } from './events.ts';
import { recordFor } from './records.ts';
import type { Change, Ledger, Run, TaskRecord } from './state.ts';

export function steer(run: Run, event: EventOf<'pause' | 'resume' | 'stop'>): Change {
  if (event.runId !== run.id || run.ending) return {};
  if (event.type === 'stop' && event.now) {
    return { run: { ...run, ending: { decision: 'stopped', reason: 'cancelled with `sluice stop --now`' } } };
  }
  if (run.mode === 'stopping') return {};
  const mode = ({ pause: 'paused', resume: 'open', stop: 'stopping' } as const)[event.type];
  return mode === run.mode ? {} : { run: { ...run, mode } };
}

export function retry(ledger: Ledger, { task, note }: EventOf<'retry'>): Change {
  const record = recordFor(ledger, task, ledger.tasks.get(task.id)?.runId ?? '');
  if (ledger.inFlight.has(task.id) || record.status.state === 'completed') return {};
  // Gated work is kept, unless there is something new to tell the agent.
  const status = record.status.state === 'ready' && note === undefined ? record.status : { state: 'ready' as const };
  return replace(ledger, { ...record, status, deaths: 0, note: note ?? record.note });
}

/** Skipping a task in flight revokes its token, which ends its cycle. */
export function skip(ledger: Ledger, { task, done }: EventOf<'skip'>): Change {
  const record = recordFor(ledger, task, ledger.tasks.get(task.id)?.runId ?? '');
  if (record.status.state === 'completed' && record.runId === ledger.run?.id) return {};
  const { status } = record;
  const resume = status.state === 'cycling' ? { token: status.token, round: 0 } : record.resume;
  return replace(ledger, { ...record, status: { state: 'skipped', done }, resume });
}

export function pick(ledger: Ledger, { taskId, token, number }: EventOf<'pick'>): Change {
  const record = ledger.tasks.get(taskId);
  if (record?.status.state !== 'deferred' || record.status.token !== token) return {};
  const gated = record.status.candidates?.find((candidate) => candidate.number === number)?.gated;
  if (!gated) return {};
  return replace(ledger, { ...record, status: { state: 'ready', gated }, work: gated.work, evidence: gated.evidence });
}

/** A task that a person has dealt with no longer counts against its run. */
function replace(ledger: Ledger, record: TaskRecord): Change {
  const { run } = ledger;
  const before = ledger.tasks.get(record.task.id);
  if (!run || before?.runId !== run.id || before.status.state !== 'deferred') return { tasks: [record] };
  return { run: { ...run, deferred: run.deferred - 1, blockers: Math.max(0, run.blockers - 1) }, tasks: [record] };
}
