import { plural } from '../text.ts';
import type { Ending, Ledger, Run, TaskRecord } from './state.ts';

const reached = (count: number, limit: number) => limit > 0 && count >= limit;
const leftOf = (limit: number, used: number) => (limit > 0 ? limit - used : Infinity);

/** The guard that stops the run once the changed records are applied, if one does. */
export function trippedGuard(run: Run, ledger: Ledger, changed: readonly TaskRecord[]): Ending | undefined {
  const { limits, spend } = run;
  if (reached(spend.costUsd, limits.costUsd)) {
    return { decision: 'blocked', reason: `spent $${spend.costUsd.toFixed(2)}; max_cost_usd is ${limits.costUsd}` };
  }
  if (reached(spend.tokens, limits.tokens)) {
    return { decision: 'blocked', reason: `used ${spend.tokens} tokens; max_tokens is ${limits.tokens}` };
  }
  if (!reached(run.blockers, limits.blockers)) return undefined;
  // Gated work that is waiting to land may yet end the streak.
  const after = new Map([...ledger.inFlight, ...changed.map((record) => [record.task.id, record] as const)]);
  if ([...after.values()].some(({ status }) => status.state === 'gated')) return undefined;
  const reason = `${plural(run.blockers, 'blocker')} in a row; max_consecutive_blockers is ${limits.blockers}`;
  return { decision: 'blocked', reason };
}

export const deadlineOf = ({ startedAt, limits }: Pick<Run, 'startedAt' | 'limits'>): number | undefined =>
  limits.wallClockSeconds > 0 ? startedAt + limits.wallClockSeconds * 1000 : undefined;

export function wallClockGuard(run: Run, now: number): Ending | undefined {
  if (now < (deadlineOf(run) ?? Infinity)) return undefined;
  const reason = `out of time; max_wall_clock_seconds is ${run.limits.wallClockSeconds}`;
  return { decision: 'blocked', reason, wallClockExceeded: true };
}

/** How many more tasks the run may put in flight right now. */
export function roomFor(ledger: Ledger, run: Run): number {
  const { limits } = run;
  if (run.ending || run.mode !== 'open' || run.base === 'unchecked' || reached(run.blockers, limits.blockers)) return 0;
  return Math.min(
    leftOf(limits.completions, run.completed + ledger.inFlight.size),
    leftOf(limits.attempts, run.attempts),
    leftOf(limits.serial || run.base === 'red' ? 1 : 0, ledger.inFlight.size),
  );
}

/** How a run ends by itself, or undefined while it has more to do. */
export function naturalEnding(ledger: Ledger, run: Run, anyReady: boolean): Ending | undefined {
  const { limits, completed, deferred } = run;
  if (ledger.inFlight.size > 0 || run.landing) return undefined;
  if (run.mode === 'stopping') return { decision: 'stopped', reason: 'stopped with `sluice stop`' };
  if (reached(completed, limits.completions)) {
    return { decision: 'limit-reached', reason: `${plural(completed, 'task')} completed, which is this run's limit` };
  }
  if (anyReady && !reached(run.attempts, limits.attempts)) return undefined;
  const ranOut = anyReady ? `all ${plural(limits.attempts, 'attempt')} used` : undefined;
  if (deferred === 0) return { decision: ranOut ? 'limit-reached' : 'drained', reason: ranOut ?? 'no task is ready' };
  const reason = [`${plural(deferred, 'task')} deferred`, ...(ranOut ? [ranOut] : [])].join(', and ');
  return { decision: completed > 0 ? 'partial' : 'blocked', reason };
}
