import { block, dispatch, gate, interrupt, recordLane, refuse, start } from './attempts.ts';
import { pick, retry, skip, steer } from './commands.ts';
import type { LedgerEvent } from './events.ts';
import { trippedGuard } from './guards.ts';
import { check, land, reconcile, startLanding } from './landings.ts';
import { endRun, resumeRun, startRun } from './runs.ts';
import type { Change, Ledger, Run } from './state.ts';

/**
 * What an event changes, given the ledger. Pure: `applyChange` does the changing. An event that is stale, repeated
 * or not allowed gives an empty change. The cost depends on the tasks in flight, never on the size of the backlog.
 */
export function reduce(ledger: Ledger, event: LedgerEvent): Change {
  const change = reduceEvent(ledger, event);
  const run = change.run ?? ledger.run;
  if (!run || run.ending || (!change.run && !change.tasks)) return change;
  const ending = trippedGuard(run, ledger, change.tasks ?? []);
  return ending ? { ...change, run: { ...run, ending } } : change;
}

function reduceEvent(ledger: Ledger, event: LedgerEvent): Change {
  switch (event.type) {
    case 'run-started':
      return startRun(ledger, event);
    case 'retry':
      return retry(ledger, event);
    case 'skip':
      return skip(ledger, event);
    case 'pick':
      return pick(ledger, event);
    default:
      return ledger.run && ledger.run.endedAt === undefined ? reduceLiveRun(ledger, ledger.run, event) : {};
  }
}

type LiveRunEvent = Exclude<LedgerEvent, { type: 'run-started' | 'retry' | 'skip' | 'pick' }>;

function reduceLiveRun(ledger: Ledger, run: Run, event: LiveRunEvent): Change {
  switch (event.type) {
    case 'run-resumed':
      return resumeRun(run, event);
    case 'dispatched':
      return dispatch(ledger, run, event);
    case 'refused':
      return refuse(ledger, run, event);
    case 'started':
      return start(ledger, run, event);
    case 'lane':
      return recordLane(ledger, run, event);
    case 'gated':
      return gate(ledger, run, event);
    case 'blocked':
      return block(ledger, run, event);
    case 'interrupted':
    case 'lost':
      return interrupt(ledger, run, event);
    case 'landing-started':
      return startLanding(run, event);
    case 'checked':
      return check(run, event);
    case 'landed':
      return land(ledger, run, event);
    case 'reconciled':
      return reconcile(ledger, run, event);
    case 'pause':
    case 'resume':
    case 'stop':
      return steer(run, event);
    case 'warned':
      return run.warnings.includes(event.warning)
        ? {}
        : { run: { ...run, warnings: [...run.warnings, event.warning] } };
    case 'cancelled':
      return run.ending ? {} : { run: { ...run, ending: event.ending } };
    case 'run-ended':
      return endRun(ledger, run, event);
    // A proposal counts only once the producer has moved the branch and says `landed`.
    case 'proposed':
    case 'workers-changed':
      return {};
  }
}
