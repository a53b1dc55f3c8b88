import stringWidth from 'string-width';
import type { Run } from '#shared/ledger/state';
import { oneLine } from '#shared/text';
import { permitsInUse, spendSoFar } from '../report/activities.ts';
import { type Snapshot, runOf } from '../report/snapshot.ts';
import { usageReport } from '../report/task-reports.ts';
import { waitsOf } from '../report/waits.ts';
import { standingOf } from '../schedule/standing.ts';
import { type Style, describeUsage, dollars, duration, paint, thousands } from './format.ts';
import { taskRows } from './live-rows.ts';
import type { Size } from './live-screen.ts';

const MOST_WAITS = 3;
/** The share of a guard's limit from which it is shown in yellow. */
const CLOSE = 0.66;

const tint = (style: Style, text: string) => paint(style, text, process.stderr);

/** The live view: progress, a row for each thing at work, what is spent of each limit, and why anything waits. */
export function liveFrame(snapshot: Snapshot, { columns, rows }: Size): string[] {
  const run = { ...runOf(snapshot), spend: spendSoFar(snapshot) };
  const seconds = Math.max(0, snapshot.fleet.now - run.startedAt) / 1000;
  const usage = [`permits ${permitsInUse(snapshot)}/${run.limits.permits}`, describeUsage(usageReport(run.spend))];
  const waits = run.ending ? [`Ending: ${run.ending.reason}`] : waitsOf(snapshot);
  const foot = [
    ...flow([...usage.map((text) => tint('dim', text)), ...margins(run, seconds)], columns),
    ...waits.slice(0, MOST_WAITS).map((wait) => `  ${tint('yellow', oneLine(wait))}`),
  ];
  const body = taskRows(snapshot, { columns, rows: Math.max(1, rows - 1 - foot.length) });
  return [progressLine(snapshot, seconds, columns), ...body, ...foot];
}

function progressLine(snapshot: Snapshot, seconds: number, columns: number): string {
  const { completed, deferred, limits } = runOf(snapshot);
  const { outline, ledger } = snapshot;
  let ours = 0;
  for (const task of outline.tasks) {
    const { state } = standingOf(task, ledger);
    if (task.partOf === undefined && state !== 'done' && state !== 'held') ours++;
  }
  // In a wave, another task takes the place of one that is deferred.
  const isWave = limits.completions > 0 && limits.completions < ours;
  const total = Math.max(isWave ? limits.completions : ours, completed);
  const width = Math.max(5, Math.min(40, Math.floor(columns / 4)));
  const cells = (count: number) => Math.min(width, Math.floor((width * count) / Math.max(total, 1)));
  const [green, settled] = [cells(completed), cells(completed + (isWave ? 0 : deferred))];
  const bar = tint('green', '█'.repeat(green)) + tint('red', '▒'.repeat(settled - green));
  const counts = [
    tint('bold', `${completed}/${total} landed`),
    `${ledger.inFlight.size} running`,
    ...(deferred > 0 ? [tint('red', `${deferred} deferred`)] : []),
    duration(seconds),
  ];
  return `${bar}${tint('dim', '░'.repeat(width - settled))} ${counts.join(' · ')}`;
}

function margins({ limits, blockers, attempts, spend }: Run, seconds: number): string[] {
  const margin = (name: string, used: number, limit: number, show: (value: number) => string, unknown = false) => {
    const shown = unknown ? (used > 0 ? `≥${show(used)}` : '?') : show(used);
    return limit > 0 ? [tint(used >= limit * CLOSE ? 'yellow' : 'dim', `${name} ${shown}/${show(limit)}`)] : [];
  };
  return [
    ...margin('blockers', blockers, limits.blockers, String),
    ...margin('attempts', attempts, limits.attempts, String),
    ...margin('time', seconds, limits.wallClockSeconds, duration),
    ...margin('cost', spend.costUsd, limits.costUsd, dollars, spend.lanesWithoutCost > 0),
    ...margin('tokens', spend.tokens, limits.tokens, thousands, spend.lanesWithoutTokens > 0),
  ];
}

/** As many items on each line as fit. */
function flow(items: string[], columns: number): string[] {
  const lines: string[] = [];
  for (const item of items) {
    const longer = `${lines.at(-1)}${tint('dim', ' · ')}${item}`;
    if (lines.length > 0 && stringWidth(longer) <= columns) lines[lines.length - 1] = longer;
    else lines.push(`  ${item}`);
  }
  return lines;
}
