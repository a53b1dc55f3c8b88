import type { Run } from '#shared/ledger/state';
import { head, oneLine, printable } from '#shared/text';
import type { Decision } from '../report/report.ts';
import type { TaskReport, TaskState } from '../report/task-reports.ts';
import { describeUsage, duration } from '../view/format.ts';
import { type Layout, layoutOf } from './layout.ts';
import type { Scene } from './source.ts';

export interface TaskRow {
  id: string;
  title: string;
  state: TaskState;
  note: string;
  cost: string;
}

export type Fact = [name: string, value: string];

/** The header, the graph and the list. */
export interface Overview {
  decision: Decision;
  reason: string;
  branch: string;
  facts: Fact[];
  waits: string[];
  warnings: string[];
  tasks: TaskRow[];
  layout: Layout;
}

export function overviewOf({ report, outline, snapshot }: Scene): Overview {
  const run = snapshot?.ledger.run;
  const facts: Fact[] = [];
  if (run) {
    // An interrupted run has no end, and its clock must not go on.
    if (snapshot.isLive || run.endedAt !== undefined) facts.push(['Time', duration(report.seconds ?? 0)]);
    facts.push(['Spend', describeUsage(report.usage)]);
    if (report.workers) facts.push(['Workers', String(report.workers.length)], ...guardsOf(run));
  }
  return {
    decision: report.decision,
    reason: printable(report.reason),
    branch: report.branch,
    facts: [...facts, ['Backlog', outline.backlog.source]],
    waits: (report.waits ?? []).map(printable),
    warnings: report.warnings.map(printable),
    tasks: report.tasks.map(rowOf),
    layout: layoutOf(outline.tasks),
  };
}

export const rowOf = ({ id, title, state, reason, detail, usage }: TaskReport): TaskRow => ({
  id,
  title: oneLine(title),
  state,
  note: reason ?? head(oneLine(detail ?? ''), 200),
  cost: usage ? describeUsage(usage) : '',
});

function guardsOf({ limits, completed, attempts, blockers, spend }: Run): Fact[] {
  const guards: [string, number | string, number][] = [
    ['Wave', completed, limits.completions],
    ['Attempts', attempts, limits.attempts],
    ['Blockers in a row', blockers, limits.blockers],
    ['Dollars', spend.costUsd.toFixed(2), limits.costUsd],
    ['Tokens', spend.tokens, limits.tokens],
  ];
  return guards.filter(([, , limit]) => limit > 0).map(([name, used, limit]) => [name, `${used} of ${limit}`]);
}
