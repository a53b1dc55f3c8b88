import type { Checkout } from '#shared/git/checkout';
import { readHistory, unshippedOf } from '../branch/history.ts';
import type { Perform } from '../cli/command.ts';
import { answer } from '../cli/output.ts';
import { type Options, openStore, readContext } from '../context.ts';
import { type Report, exitCodeOf, runReport } from '../report/report.ts';
import { readSnapshot } from '../report/snapshot.ts';
import { summaryText } from '../view/summary.ts';

export const status: Perform = async (options, args) => {
  const context = await readContext(options);
  await using store = await openStore(context);
  const snapshot = await readSnapshot(store);
  if (!snapshot) return (await import('./plan.ts')).plan(options, args);
  const report = runReport(snapshot);
  await answerWithReport(options, context.checkout, report);
  return exitCodeOf(report);
};

export async function answerWithReport(options: Options, checkout: Checkout, report: Report): Promise<void> {
  const unshipped = options.json ? 0 : unshippedOf(await readHistory(checkout)).length;
  answer(options, report, () => summaryText(report, unshipped));
}
