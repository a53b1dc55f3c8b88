import TinyQueue from 'tinyqueue';
import type { Lane } from '#shared/protocol/events';
import type { Snapshot } from '../report/snapshot.ts';
import { duration } from '../view/format.ts';

export interface Span {
  task: string;
  worker: string;
  role: string;
  kind: 'writing' | 'reviewing' | 'failed' | 'running';
  label: string;
  from: number;
  to: number;
}

/** `left` and `width` are percentages of the run's length. */
export interface Timeline {
  ticks: { left: number; label: string }[];
  workers: {
    name: string;
    rows: number;
    bars: (Pick<Span, 'task' | 'role' | 'kind' | 'label'> & { row: number; left: number; width: number })[];
  }[];
}

const TICK_SECONDS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400];
const TICKS_PER_SCREEN = 10;

export function timelineOf(snapshot: Snapshot | undefined, zoom: number): Timeline {
  const run = snapshot?.ledger.run;
  if (!run) return { ticks: [], workers: [] };
  const spans = [...endedSpans(snapshot), ...liveSpans(snapshot)];
  const end = spans.reduce((latest, { to }) => Math.max(latest, to), snapshot.isLive ? snapshot.fleet.now : 0);
  const length = Math.max(end - run.startedAt, 1);
  const percent = (ms: number) => Math.round((ms / length) * 1e5) / 1e3;
  const step = 1000 * (TICK_SECONDS.find((seconds) => seconds * 1000 * TICKS_PER_SCREEN * zoom >= length) ?? 604_800);

  const names = [...new Set(spans.map(({ worker }) => worker))].toSorted();
  return {
    ticks: Array.from({ length: Math.ceil(length / step) }, (_, index) => ({
      left: percent(index * step),
      label: duration((index * step) / 1000),
    })),
    workers: names.map((name) => {
      const bars = inRows(spans.filter(({ worker }) => worker === name)).map(({ from, to, ...span }) => ({
        ...span,
        label: `${span.label}, ${duration((to - from) / 1000)}`,
        left: percent(from - run.startedAt),
        width: percent(to - from),
      }));
      return { name, bars, rows: bars.reduce((most, { row }) => Math.max(most, row + 1), 1) };
    }),
  };
}

/** Gives each span a row in which it overlaps no other, using as few rows as can be. */
export function inRows<T extends Pick<Span, 'from' | 'to'>>(spans: T[]): (T & { row: number })[] {
  const rows = new TinyQueue<{ row: number; to: number }>([], (a, b) => a.to - b.to);
  return spans
    .toSorted((a, b) => a.from - b.from)
    .map((span) => {
      const free = (rows.peek()?.to ?? Infinity) <= span.from ? rows.pop() : undefined;
      const row = free?.row ?? rows.length;
      rows.push({ row, to: span.to });
      return { ...span, row };
    });
}

const endedSpans = ({ ledger }: Snapshot): Span[] =>
  [...ledger.tasks.values()]
    .filter(({ runId }) => runId === ledger.run?.id)
    .flatMap(({ task, lanes }) =>
      lanes.flatMap((lane) => {
        const { worker, role, agent, startedAt: from, endedAt: to } = lane;
        const label = `${task.id}: ${role} (${agent}), ${lane.verdict ?? lane.end}`;
        return to === undefined ? [] : [{ task: task.id, worker, role, kind: kindOf(lane), label, from, to }];
      }),
    );

function kindOf({ end, role }: Lane): Span['kind'] {
  if (end !== 'finished') return 'failed';
  return role === 'implementer' || role === 'planner' ? 'writing' : 'reviewing';
}

/** The ledger may learn of a lane only when it ends, so those under way come from the workers. */
const liveSpans = ({ fleet, ledger }: Snapshot): Span[] =>
  fleet.workers
    .filter(({ runId }) => runId === ledger.run?.id)
    .flatMap(({ name: worker, activities }) =>
      activities.flatMap(({ taskId: task, phase: role, agent, running, since: from }): Span[] => {
        if (!running || task === undefined || agent === undefined) return [];
        const label = `${task}: ${role} (${agent}), running`;
        return [{ task, worker, role, kind: 'running', label, from, to: Math.max(from, fleet.now) }];
      }),
    );
