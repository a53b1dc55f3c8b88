import { openCheckout } from '#shared/git/checkout';
import type { Context, Options } from '../context.ts';
import { requireGit } from '../git-version.ts';
import { checkLogins, checkSpend } from './agents.ts';
import { checkCommands } from './commands.ts';
import type { Examination } from './examination.ts';
import { checkHooks } from './hooks.ts';
import { checkDisk, checkNotify, checkRedis, checkSandbox } from './machine.ts';
import { checkBacklog, checkResultBranch, checkSettings } from './project.ts';

const EVERYTHING_ELSE = ['the rest'];

/** Every check, in the order in which they depend on each other. */
export async function examine(exam: Examination, options: Options): Promise<void> {
  await exam.check('git', async () => ({ detail: await requireGit() }));
  const checkout = await exam.check('repository', async () => {
    const value = await openCheckout(process.cwd());
    return { value, detail: `${value.root}, on ${value.branch ?? 'a detached HEAD'}` };
  });
  if (!checkout) return exam.skip(EVERYTHING_ELSE, 'It needs a repository.');
  await exam.check('commits', () => checkHooks(checkout));
  const context = await exam.check('settings', () => checkSettings(checkout, options));
  if (!context) return exam.skip(EVERYTHING_ELSE, 'It depends on the settings.');

  await exam.check('backlog', () => checkBacklog(context));
  await exam.check('disk', () => checkDisk(context));
  const base = await exam.check('result branch', () => checkResultBranch(context));
  await exam.check('redis', () => checkRedis(context));
  if (context.settings.notify) await exam.check('notify', () => checkNotify(context, Boolean(options.testNotify)));
  if (context.settings.concurrency > 0) await examineWorker(exam, context, base ?? checkout.head);
  else exam.skip(['worker'], 'concurrency is 0. Run `sluice doctor -x 1` where the workers run.');
}

async function examineWorker(exam: Examination, context: Context, base: string): Promise<void> {
  const agents = await exam.check('logins', () => checkLogins(context));
  if (agents) await exam.check('spend guards', () => checkSpend(context, agents));
  else exam.skip(['spend guards'], 'They depend on the logins.');
  const mayRun = await exam.check('sandbox', () => checkSandbox(context));
  if (mayRun) await checkCommands(exam, context, base);
  else exam.skip(['setup', 'validation'], 'It runs in the sandbox.');
}
