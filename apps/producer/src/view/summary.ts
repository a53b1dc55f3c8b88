import { head, oneLine, plural, printable, shellWord } from '#shared/text';
import type { Report } from '../report/report.ts';
import type { TaskReport, TaskState } from '../report/task-reports.ts';
import { describeUsage, duration, paint } from './format.ts';

const TASKS_SHOWN = 20;

/** The closing summary. `unshipped` counts the tasks on the result branch that the user's branch lacks. */
export function summaryText(report: Report, unshipped: number): string {
  const inState = (state: TaskState) => report.tasks.filter((task) => task.state === state);
  const group = (heading: string, state: TaskState, describe: (task: TaskReport) => string) => {
    const tasks = inState(state);
    const more = tasks.length > TASKS_SHOWN ? [`  …and ${tasks.length - TASKS_SHOWN} more`] : [];
    return tasks.length > 0
      ? ['', paint('bold', `${heading} (${tasks.length})`), ...tasks.slice(0, TASKS_SHOWN).map(describe), ...more]
      : [];
  };
  const line = ({ id, title, detail }: TaskReport) =>
    `  ${oneLine(id)}  ${head(oneLine(title), 80)}${detail ? `  (${oneLine(detail)})` : ''}`;
  const deferred = (task: TaskReport) =>
    `${line({ ...task, detail: task.reason })}\n${printable(head(task.detail ?? '', 1000)).replace(/^/gm, '      ')}\n      sluice retry ${shellWord(oneLine(task.id))}`;
  const next = [
    ...(unshipped > 0 && report.decision !== 'running'
      ? [`  sluice ship    merges ${plural(unshipped, 'task')} from ${report.branch}`]
      : []),
    ...(inState('ready').length > 0 && report.decision !== 'running'
      ? ['  sluice run     goes on with the backlog']
      : []),
  ];
  return [
    `${paint('bold', report.decision)}: ${printable(report.reason)} (${duration(report.seconds ?? 0)}, ${describeUsage(report.usage)})`,
    ...(report.waits ?? []).map(printable),
    ...group(`Landed on ${report.branch}`, 'completed', line),
    ...group('Running', 'running', line),
    ...group('Deferred', 'deferred', deferred),
    ...group('Waiting', 'waiting', line),
    ...group('Held', 'held', line),
    ...(report.warnings.length > 0
      ? ['', paint('bold', 'Warnings'), ...report.warnings.map((warning) => `  ${printable(warning)}`)]
      : []),
    ...(next.length > 0 ? ['', paint('bold', 'Next'), ...next] : []),
  ].join('\n');
}
