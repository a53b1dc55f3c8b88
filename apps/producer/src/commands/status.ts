import { z } from 'zod';
import { UserError } from '#shared/errors';
import type { Checkout } from '#shared/git/checkout';
import { readHistory, unshippedOf } from '../branch/history.ts';
import type { Perform } from '../cli/command.ts';
import { answer } from '../cli/output.ts';
import { type Context, type Options, openStore, readContext } from '../context.ts';
import { chosenSnapshot } from '../report/earlier-runs.ts';
import { type Report, exitCodeOf, runReport } from '../report/report.ts';
import type { Snapshot } from '../report/snapshot.ts';
import { summarize } from '../view/summary.ts';
import { summaryMarkdown } from '../view/summary-markdown.ts';
import { summaryText } from '../view/summary-text.ts';

export const status: Perform = async (options, args) => {
  if (options.json && options.markdown) throw new UserError('Choose one of --json and --markdown.');
  const context = await readContext(options);
  const found = await chosenSnapshot(context, z.string().optional().parse(options.run));
  if (!found && options.markdown) throw new UserError('There is no run to sum up yet. `sluice run` starts one.');
  if (!found) return (await import('./plan.ts')).plan(options, args);
  const snapshot = options.watch ? await watch(context, found) : found;
  if (!snapshot) return 130;
  const report = runReport(snapshot);
  await answerWithReport(options, context.checkout, report);
  return exitCodeOf(report);
};

async function watch(context: Context, first: Snapshot): Promise<Snapshot | undefined> {
  const { watchRun } = await import('../view/watch-run.ts');
  await using store = await openStore(context);
  return await watchRun(store, first);
}

export async function answerWithReport(options: Options, checkout: Checkout, report: Report): Promise<void> {
  const history = options.json || report.decision === 'running' ? undefined : await readHistory(checkout);
  // `ship` merges the results for the branch that is checked out, which may no longer be this run's.
  const unshipped = history?.branch === report.branch ? unshippedOf(history).length : 0;
  answer(options, report, () => (options.markdown ? summaryMarkdown : summaryText)(summarize(report, unshipped)));
}
