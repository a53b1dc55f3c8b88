import { startAutotune } from '../autotune/state.ts';
import { NO_SPEND } from '../protocol/usage.ts';
import type { EventOf } from './events.ts';
import { release } from './records.ts';
import type { Change, Ledger, Run } from './state.ts';

export function startRun(ledger: Ledger, event: EventOf<'run-started'>): Change {
  if (ledger.run?.id === event.id) return {};
  const { id, branch, backlog, at, limits, base, warnings } = event;
  const counts = { completed: 0, deferred: 0, attempts: 0, blockers: 0, spend: NO_SPEND };
  const autotune = startAutotune(event.autotune);
  return {
    run: { id, branch, backlog, startedAt: at, limits, base, warnings, mode: 'open', ...counts, autotune },
    tasks: [...ledger.inFlight.values()].map(release),
  };
}

export function resumeRun(run: Run, { limits, base, warnings, autotune }: EventOf<'run-resumed'>): Change {
  if (run.ending) return {};
  const tuning = autotune && run.autotune ? { ...run.autotune, config: autotune } : startAutotune(autotune);
  // The tip may have moved since the land job was made, so it is made again.
  return { run: { ...run, limits, base, warnings, mode: 'open', landing: undefined, autotune: tuning } };
}

export function endRun(ledger: Ledger, run: Run, event: EventOf<'run-ended'>): Change {
  return {
    run: { ...run, ending: run.ending ?? event.ending, endedAt: event.at, landing: undefined },
    tasks: [...ledger.inFlight.values()].map(release),
  };
}
