import type { Presence } from '#shared/protocol/presence';
import type { Fleet } from '#shared/redis/workers';
import { head, oneLine, plural } from '#shared/text';
import type { Report } from '../report/report.ts';
import type { Snapshot } from '../report/snapshot.ts';

/** Why the user is told, and one line that says so. */
export interface Notice {
  event: 'run-ended' | 'agents-paused' | 'lane-silent' | 'test';
  text: string;
}

export const SILENCE_MS = 20 * 60_000;

/** The notices that are new in a live run. `told` comes from the last call, so that each occurrence is told once. */
export function dueNotices(
  { ledger: { run }, fleet }: Snapshot,
  told: ReadonlySet<string>,
): { due: Notice[]; told: ReadonlySet<string> } {
  const serving = fleet.workers.filter(({ runId }) => runId === run?.id);
  // Workers that are out of sight for a moment have ended no occurrence.
  if (!run || run.ending || serving.length === 0) return { due: [], told };
  const standing = new Map([...allPaused(serving, fleet), ...silentLanes(serving, fleet.now)]);
  return {
    due: [...standing].flatMap(([occurrence, notice]) => (told.has(occurrence) ? [] : [notice])),
    told: new Set(standing.keys()),
  };
}

export function endNotice(report: Report): Notice {
  const reason = head(oneLine(report.reason.split('\n')[0] ?? ''), 300);
  const counts = `${plural(report.completed_task_ids.length, 'task')} landed, ${report.deferred_task_ids.length} deferred`;
  return { event: 'run-ended', text: `Sluice ended as ${report.decision}, with ${counts}: ${reason}` };
}

function allPaused(workers: Presence[], { pauses, now }: Fleet): [string, Notice][] {
  const active = pauses.filter(({ until = Infinity }) => until > now);
  const perAgent = workers
    .flatMap(({ agents }) => agents)
    .map(({ name, account }) => active.filter((pause) => pause.agent === name && pause.account === account));
  if (perAgent.length === 0 || perAgent.some((own) => own.length === 0)) return [];
  const back = Math.min(...perAgent.map((own) => Math.max(...own.map(({ until = Infinity }) => until))));
  const outlook = back === Infinity ? 'None will be back in this run' : `The first is back in ${minutes(back - now)}`;
  return [['paused', { event: 'agents-paused', text: `Every agent of Sluice is paused. ${outlook}.` }]];
}

const silentLanes = (workers: Presence[], now: number): [string, Notice][] =>
  workers.flatMap(({ id, activities }) =>
    activities
      .filter(({ running, lastOutputAt }) => running && now - lastOutputAt >= SILENCE_MS)
      .map(({ taskId, phase, agent, candidate, lastOutputAt }): [string, Notice] => {
        const lane = oneLine(`${phase}${agent ? ` (${agent})` : ''}${taskId ? ` of task ${taskId}` : ''}`);
        const text = `Sluice's ${lane} has been silent for ${minutes(now - lastOutputAt)}. It goes on running.`;
        return [JSON.stringify([id, taskId, phase, candidate, lastOutputAt]), { event: 'lane-silent', text }];
      }),
  );

const minutes = (ms: number): string => plural(Math.max(1, Math.round(ms / 60_000)), 'minute');
