import type { Activity } from '#shared/protocol/presence';
import type { Spend } from '#shared/protocol/usage';
import { type Snapshot, runOf } from './snapshot.ts';

const activitiesOf = ({ fleet }: Snapshot): Activity[] => fleet.workers.flatMap(({ activities }) => activities);

/** What the fleet is doing. Landings and the check before the start belong to no task. */
export function activitiesByTask(snapshot: Snapshot): Map<string | undefined, Activity[]> {
  const byTask = new Map<string | undefined, Activity[]>();
  for (const activity of activitiesOf(snapshot))
    byTask.set(activity.taskId, [...(byTask.get(activity.taskId) ?? []), activity]);
  return byTask;
}

export const permitsInUse = (snapshot: Snapshot): number =>
  activitiesOf(snapshot).filter(({ agent, running }) => running && agent !== undefined).length;

/** While agents are at work and none has reported yet, the spend is unknown rather than nothing. */
export function spendSoFar(snapshot: Snapshot): Spend {
  const { spend } = runOf(snapshot);
  const atWork = snapshot.isLive ? permitsInUse(snapshot) : 0;
  return {
    ...spend,
    lanesWithoutCost: spend.lanesWithoutCost + (spend.costUsd === 0 ? atWork : 0),
    lanesWithoutTokens: spend.lanesWithoutTokens + (spend.tokens === 0 ? atWork : 0),
  };
}
