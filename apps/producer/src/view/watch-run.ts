import { once } from 'node:events';
import type { Store } from '#shared/redis/store';
import { plural } from '#shared/text';
import { say } from '../cli/output.ts';
import { stopSignal } from '../cli/signals.ts';
import { followRun } from '../report/follow-run.ts';
import { type Snapshot, runOf } from '../report/snapshot.ts';
import { showProgress } from './progress.ts';

/** Shows a run from outside until it ends. Undefined if the person stops watching, which leaves the run alone. */
export async function watchRun(store: Store, first: Snapshot): Promise<Snapshot | undefined> {
  if (!first.isLive) return first;
  const { id, completed } = runOf(first);
  const stopped = once(stopSignal(), 'abort').then(() => undefined);
  say(`Watching run ${id}, which has landed ${plural(completed, 'task')}. Ctrl-C leaves it running.`);

  let latest = first;
  let readAt = performance.now();
  using progress = showProgress(() => ({
    ...latest,
    fleet: { ...latest.fleet, now: latest.fleet.now + performance.now() - readAt },
  }));
  async function follow(): Promise<Snapshot> {
    for await (const snapshot of followRun(store, first)) {
      for (const [taskId, record] of snapshot.ledger.tasks)
        if (record.status.state !== latest.ledger.tasks.get(taskId)?.status.state) progress.tell(record);
      const told = new Set(runOf(latest).warnings);
      for (const warning of runOf(snapshot).warnings) if (!told.has(warning)) say(`warning: ${warning}`);
      [latest, readAt] = [snapshot, performance.now()];
    }
    return latest;
  }
  return await Promise.race([follow(), stopped]);
}
