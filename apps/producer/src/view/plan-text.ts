import type { Limits } from '#shared/ledger/state';
import { head, oneLine, plural, printable, someOf } from '#shared/text';
import type { PlanReport } from '../report/plan-report.ts';
import type { TaskReport } from '../report/task-reports.ts';
import { paint, section } from './format.ts';

export function planText(report: PlanReport, limits: Limits): string {
  const byId = new Map(report.tasks.map((task) => [task.id, task]));
  const staged = new Set(report.stages.flat());
  const stuck = report.tasks.filter(({ id, state, part_of: leader }) => state !== 'done' && !staged.has(leader ?? id));
  const partners = new Map<string, string[]>();
  for (const { id, part_of: leader } of report.tasks)
    if (leader) partners.set(leader, [...(partners.get(leader) ?? []), id]);

  const facts = (task: TaskReport) => [
    task.depends_on.length > 0 && `after ${someOf(task.depends_on, 5)}`,
    partners.has(task.id) && `together with ${someOf(partners.get(task.id) ?? [], 5)}`,
    task.files && `claims ${someOf(task.files, 5)}`,
  ];
  const stages = report.stages.flatMap((ids, index) => {
    const tasks = ids.flatMap((id) => byId.get(id) ?? []);
    const name =
      tasks[0]?.stage && tasks.every(({ stage }) => stage === tasks[0]?.stage) ? ` (${oneLine(tasks[0].stage)})` : '';
    return section(
      `Stage ${index + 1}${name}${index === 0 ? ': ready now' : ''}`,
      tasks.map((task) => taskLine(task, facts(task))),
    );
  });
  const bound =
    limits.completions > 0
      ? `A run ends after ${plural(limits.completions, 'task')}; \`--max-iterations infinite\` drains the backlog.`
      : 'A run drains the backlog.';
  return [
    `${oneLine(report.backlog)} (${report.format}), ${report.reason}`,
    ...stages,
    ...section(
      'Will not run',
      stuck.map((task) => taskLine(task, [task.state === 'held' ? `held: ${task.detail}` : task.detail])),
    ),
    ...section(
      'Warnings',
      report.warnings.map((warning) => `  ${printable(warning)}`),
    ),
    '',
    staged.size > 0 ? `${bound} The work goes to ${report.branch}.\nNext: sluice run` : 'There is nothing to run.',
  ].join('\n');
}

function taskLine({ id, title }: TaskReport, facts: (string | false | undefined)[]): string {
  const aside = oneLine(facts.filter(Boolean).join('; '));
  return `  ${paint('cyan', oneLine(id))}  ${head(oneLine(title), 100)}${aside && paint('dim', `  (${aside})`)}`;
}
