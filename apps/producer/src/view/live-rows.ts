import cliTruncate from 'cli-truncate';
import stringWidth from 'string-width';
import type { TaskRecord } from '#shared/ledger/state';
import type { Activity } from '#shared/protocol/presence';
import { head, oneLine } from '#shared/text';
import { activitiesByTask } from '../report/activities.ts';
import { type Snapshot, runOf } from '../report/snapshot.ts';
import { describeRecord } from '../report/task-reports.ts';
import { type Style, duration, paint } from './format.ts';
import type { Size } from './live-screen.ts';

interface Row {
  id: string;
  title: string;
  phase: string;
  time: string;
  last: string;
  isAtWork: boolean;
}

const SILENT_SECONDS = 60;
const GAP = '  ';
const TIME_WIDTH = 6;

/** A row for each lane, check and wait of the tasks in flight. Those at work come first if not all fit. */
export function taskRows(snapshot: Snapshot, { columns, rows: room }: Size): string[] {
  const all = rowsOf(snapshot);
  const fits = all.length <= room;
  const rows = fits ? all : all.toSorted((a, b) => Number(b.isAtWork) - Number(a.isAtWork)).slice(0, room - 1);
  const cells = rows.map(({ id, title, phase, last, ...row }) => ({
    ...row,
    id: clean(id),
    title: clean(title),
    phase: clean(phase),
    last: clean(last),
  }));
  const widthOf = (column: 'id' | 'title' | 'phase', share: number) =>
    Math.min(Math.ceil(columns * share), Math.max(0, ...cells.map((row) => stringWidth(row[column]))));
  const widths = {
    id: widthOf('id', 0.12),
    title: widthOf('title', columns < 100 ? 0.2 : 0.25),
    phase: widthOf('phase', 0.3),
  };
  const cell = (style: Style, text: string) => paint(style, text, process.stderr);

  const lines = cells.map(({ id, title, phase, time, last, isAtWork }) =>
    [
      '',
      cell('cyan', fit(id, widths.id)),
      fit(title, widths.title),
      cell(isAtWork ? 'blue' : 'dim', fit(phase, widths.phase)),
      time.padStart(TIME_WIDTH),
      cell('dim', last),
    ].join(GAP),
  );
  return fits ? lines : [...lines, cell('dim', `${GAP}…and ${all.length - rows.length} more`)];
}

function rowsOf(snapshot: Snapshot): Row[] {
  const { ledger, fleet } = snapshot;
  const { base, landing } = runOf(snapshot);
  const doing = activitiesByTask(snapshot);
  const rowsFor = (id: string, title: string, activities: Activity[] | undefined, otherwise: string): Row[] =>
    activities?.map((activity, index) => ({
      ...(index === 0 ? { id, title } : { id, title: '' }),
      ...describeActivity(activity, fleet.now),
    })) ?? [{ id, title, phase: otherwise, time: '', last: '', isAtWork: false }];

  const tasks = [...ledger.inFlight.values()].flatMap((record) => {
    // A heartbeat can be older than the ledger.
    const activities = record.status.state === 'cycling' ? doing.get(record.task.id) : undefined;
    return rowsFor(record.task.id, record.task.title, activities, idlePhase(record));
  });
  if (!landing) return tasks;
  if (base === 'unchecked')
    return [...tasks, ...rowsFor('base', 'Check before the start', doing.get(undefined), 'starting')];
  return doing.has(undefined)
    ? [...tasks, ...rowsFor('landing', 'Check of the merged work', doing.get(undefined), '')]
    : tasks;
}

const idlePhase = (record: TaskRecord): string => describeRecord(record).detail ?? 'working';

function describeActivity(
  { phase, agent, candidate, running, since, lastOutputAt, lastLine = '' }: Activity,
  now: number,
) {
  const silence = (now - lastOutputAt) / 1000;
  return {
    phase: `${phase}${candidate ? ` #${candidate}` : ''}${agent ? ` (${agent})` : ''}`,
    time: duration(Math.max(0, now - since) / 1000),
    last:
      running && silence >= SILENT_SECONDS
        ? `silent for ${duration(silence)}; ${lastLine}`.replace(/; $/, '')
        : lastLine,
    isAtWork: running,
  };
}

const clean = (text: string) => head(oneLine(text), 200);

/** Exactly `width` columns, however wide the characters are. */
function fit(text: string, width: number): string {
  const cut = cliTruncate(text, width);
  return cut + ' '.repeat(Math.max(0, width - stringWidth(cut)));
}
