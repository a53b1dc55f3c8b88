import { z } from 'zod';
import { implementerPrompt } from '#shared/prompts/implementer';
import { printable } from '#shared/text';
import type { Perform } from '../cli/command.ts';
import { answer } from '../cli/output.ts';
import { type Options, readContext } from '../context.ts';
import { findTask } from '../plan/find-task.ts';
import { mermaid } from '../plan/stages.ts';
import { survey } from '../plan/survey.ts';
import { planReport } from '../report/plan-report.ts';
import { limitsOf, readPrompts } from '../run/run-spec.ts';
import { planText } from '../view/plan-text.ts';

export const chosenTasks = (options: Options): string[] => z.array(z.string()).default([]).parse(options.task);

export const plan: Perform = async (options) => {
  const context = await readContext(options);
  const { settings, checkout } = context;
  const [chosen] = chosenTasks(options);
  const [surveyed, prompts] = await Promise.all([
    survey(context, chosenTasks(options)),
    readPrompts(checkout.root, settings),
  ]);
  const { graph, outline } = surveyed.plan;
  const report = planReport(surveyed);

  if (options.graph) {
    const chart = mermaid(graph, report.tasks);
    answer(options, { ...report, graph: chart }, () => chart);
  } else if (chosen === undefined) answer(options, report, () => planText(report, limitsOf(settings)));
  else {
    const { brief } = surveyed.plan.assignmentOf(findTask(outline.tasks, chosen));
    const prompt = implementerPrompt({ task: brief, settings, instructions: prompts.implementer });
    answer(options, { ...report, prompt }, () => printable(prompt));
  }
  return 0;
};
