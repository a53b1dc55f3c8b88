import { UserError } from '#shared/errors';
import type { Checkout } from '#shared/git/checkout';
import { plural } from '#shared/text';
import { readHistory, unshippedOf } from '../branch/history.ts';
import { ResultBranch } from '../branch/result-branch.ts';
import { type Context, type Options, contextIn, openRepository } from '../context.ts';
import { missingAllowances } from '../init/allowances.ts';
import { survey } from '../plan/survey.ts';
import { readPrompts } from '../run/run-spec.ts';
import { settingsFilesIn } from '../settings/file.ts';
import type { Finding } from './examination.ts';

export async function checkSettings(checkout: Checkout, options: Options): Promise<Finding<Context>> {
  const context = await contextIn(checkout, options);
  await readPrompts(checkout.root, context.settings);
  const [file = 'The defaults. `sluice init` writes a sluice.yaml.'] = settingsFilesIn(checkout.root);
  return { value: { ...context, warnings: [] }, detail: file, warnings: context.warnings };
}

export async function checkBacklog(context: Context): Promise<Finding> {
  const { plan, warnings } = await survey(context, []);
  const { source, format, tasks } = plan.backlog;
  const open = tasks.filter((_, index) => plan.outline.tasks[index]?.state === 'open');
  const detail = `${source} (${format}): ${open.length} of ${plural(tasks.length, 'task')} open`;
  // Their tasks would be deferred, and the warnings have the lines to add.
  if (missingAllowances(open, context.settings).length > 0) throw new UserError([detail, ...warnings].join('\n'));
  return { detail, warnings };
}

/** Finds the commit that a run would start from. It moves no ref. */
export async function checkResultBranch(context: Context): Promise<Finding<string>> {
  await using repository = await openRepository(context);
  const history = await readHistory(context.checkout);
  const { name, tip } = await ResultBranch.open(repository, history);
  const unshipped = unshippedOf(history).length;
  return { value: tip, detail: unshipped > 0 ? `${name}, with ${plural(unshipped, 'task')} to ship` : name };
}
