import { emptyLedger } from '#shared/ledger/state';
import { plural } from '#shared/text';
import { runnableStages } from '../plan/stages.ts';
import type { Survey } from '../plan/survey.ts';
import { type Report, idsIn } from './report.ts';
import { taskReports } from './task-reports.ts';

export interface PlanReport extends Report {
  backlog: string;
  format: string;
  /** The ids of the tasks that can run, stage by stage. */
  stages: string[][];
  /** With --task: exactly what the implementer is told. */
  prompt?: string;
}

export function planReport({ plan, history, warnings }: Survey): PlanReport {
  const tasks = taskReports(plan.outline, emptyLedger(), plan.graph);
  const counts = (['ready', 'waiting', 'held', 'done'] as const).map(
    (state) => `${idsIn(tasks, state).length} ${state}`,
  );
  return {
    decision: 'planned',
    reason: `${plural(tasks.length, 'task')}: ${counts.join(', ')}`,
    wall_clock_exceeded: false,
    branch: history.branch,
    completed_task_ids: [],
    deferred_task_ids: [],
    tasks,
    usage: { cost_usd: 0, tokens: 0 },
    warnings,
    backlog: plan.backlog.source,
    format: plan.backlog.format,
    stages: runnableStages(plan.graph),
  };
}
