import type { Activity } from '#shared/protocol/presence';
import type { Snapshot } from './snapshot.ts';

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
