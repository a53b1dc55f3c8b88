import { observeCycle, observeLane } from '../autotune/observe.ts';
import { claimsOverlap } from '../claims.ts';
import { isTokenOf } from '../protocol/events.ts';
import { addUsage } from '../protocol/usage.ts';
import type { EventOf } from './events.ts';
import { roomFor } from './guards.ts';
import { cycleOf, defer, deferWithoutBlocking, isSettled, recordFor, release } from './records.ts';
import type { Change, Ledger, Run } from './state.ts';

const MOST_DEATHS = 3;

export function dispatch(ledger: Ledger, run: Run, { task, token }: EventOf<'dispatched'>): Change {
  if (run.ending) return {};
  const flying = ledger.inFlight.get(task.id);
  // A repair after a landing is part of the same attempt.
  if (flying)
    return flying.status.state === 'returned' ? { tasks: [{ ...flying, status: { state: 'cycling', token } }] } : {};

  const record = recordFor(ledger, task, run.id);
  if (roomFor(ledger, run) < 1 || isSettled(ledger, run, task.id) || record.status.state === 'skipped') return {};
  if ([...ledger.inFlight.values()].some((other) => claimsOverlap(other.task.locks, task.locks))) return {};

  const gated = record.status.state === 'ready' ? record.status.gated : undefined;
  if (gated) return { tasks: [{ ...record, status: { state: 'gated', token, gated } }] };
  return {
    run: { ...run, attempts: run.attempts + 1 },
    tasks: [{ ...record, status: { state: 'cycling', token }, evidence: undefined }],
  };
}

/** Defers a task that no agent could make pass. That costs nothing, so it is neither an attempt nor a blocker. */
export function refuse(ledger: Ledger, run: Run, { task, blocker }: EventOf<'refused'>): Change {
  if (ledger.inFlight.has(task.id) || isSettled(ledger, run, task.id)) return {};
  return deferWithoutBlocking(run, recordFor(ledger, task, run.id), blocker);
}

export function start(ledger: Ledger, run: Run, event: EventOf<'started'>): Change {
  const { token, worker } = event;
  if (run.landing?.token === token) return { run: { ...run, landing: { token, worker } } };
  const record = cycleOf(ledger, event);
  return record ? { tasks: [{ ...record, status: { state: 'cycling', token, worker } }] } : {};
}

/** A lane reports as it goes and when it ends, so a later report replaces an earlier one. */
export function recordLane(ledger: Ledger, run: Run, event: EventOf<'lane'>): Change {
  const { lane } = event;
  const record = ledger.tasks.get(event.taskId);
  if (record?.runId !== run.id || !isTokenOf(run.id, event.token)) return {};
  const earlier = record.lanes.find(({ id }) => id === lane.id);
  if (earlier?.end || (earlier && !lane.end && (earlier.usage.tokens ?? 0) >= (lane.usage.tokens ?? 0))) return {};
  // A stale attempt decides nothing, but what it spent is spent.
  if (!cycleOf(ledger, event) && !lane.usage.tokens) return {};

  const spend = addUsage(earlier ? addUsage(run.spend, earlier.usage, -1) : run.spend, lane.usage);
  const lanes = [...record.lanes.filter((other) => other !== earlier), lane];
  return {
    run: { ...run, spend, autotune: run.autotune && observeLane(run.autotune, lane) },
    tasks: [{ ...record, lanes }],
  };
}

export function gate(ledger: Ledger, run: Run, event: EventOf<'gated'>): Change {
  const record = cycleOf(ledger, event);
  if (!record || !event.gated.evidence.ready) return {};
  const { token, gated } = event;
  const status = { state: 'gated', token, gated } as const;
  return {
    run: afterCycle(run),
    tasks: [{ ...record, status, work: gated.work, evidence: gated.evidence, resume: undefined }],
  };
}

export function block(ledger: Ledger, run: Run, event: EventOf<'blocked'>): Change {
  // The lane that used up the last of a spend guard fails, and that is no fault of its task.
  if (run.ending && event.blocker.reason === 'agent-error') {
    return interrupt(ledger, run, { ...event, type: 'interrupted', saved: event.blocker.work });
  }
  const record = cycleOf(ledger, event);
  return record ? defer(afterCycle(run), record, event.blocker, event.token) : {};
}

/** A job that ended through no fault of its task. The attempt is not charged. */
export function interrupt(ledger: Ledger, run: Run, event: EventOf<'interrupted' | 'lost'>): Change {
  if (run.landing?.token === event.token) return { run: { ...run, landing: undefined } };
  const record = cycleOf(ledger, event);
  if (!record) return {};

  const deaths = record.deaths + (event.type === 'lost' && event.died ? 1 : 0);
  if (deaths >= MOST_DEATHS) {
    const detail = `Its worker died ${deaths} times. What it wrote is under refs/sluice/saved/ in that worker's clone.`;
    return deferWithoutBlocking(run, { ...record, deaths }, { reason: 'recovery', detail });
  }
  const saved = event.type === 'interrupted' ? event.saved : undefined;
  const began = record.status.state === 'cycling' && record.status.worker !== undefined;
  const resume = began || saved ? { round: 0, ...record.resume, token: event.token } : record.resume;
  const kept = saved && resume ? { work: saved, resume: { ...resume, work: saved } } : { resume };
  return {
    run: { ...run, attempts: Math.max(0, run.attempts - 1) },
    tasks: [{ ...release(record), deaths, ...kept }],
  };
}

const afterCycle = (run: Run): Run => (run.autotune ? { ...run, autotune: observeCycle(run.autotune) } : run);
