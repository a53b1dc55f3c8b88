import { UserError } from '#shared/errors';
import { emptyLedger } from '#shared/ledger/state';
import { head, oneLine, plural } from '#shared/text';
import { loadBacklog } from '../backlog/load.ts';
import { backlogsToMark } from '../branch/done-marks.ts';
import { type History, readHistory, unshippedOf } from '../branch/history.ts';
import type { Perform } from '../cli/command.ts';
import { confirm } from '../cli/confirm.ts';
import { answer, say } from '../cli/output.ts';
import { type Context, type Options, openRepository, openStore, readContext } from '../context.ts';
import { taskDigest } from '../plan/arrange.ts';
import { type Snapshot, readSnapshot } from '../report/snapshot.ts';
import { excusedDigests } from '../run/finish-run.ts';
import { mergeResults } from '../ship/merge-results.ts';

const COMMITS_LISTED = 30;

export const ship: Perform = async (options) => {
  const context = await readContext(options);
  const { checkout } = context;
  await using store = await openStore(context);
  const [snapshot, history] = await Promise.all([readSnapshot(store), readHistory(checkout)]);
  const { branch } = history;
  if (snapshot?.isLive && snapshot.ledger.run?.branch === branch) {
    throw new UserError(`A run is still adding to ${branch}. Wait for it, or end it with \`sluice stop\`.`);
  }
  const ledger = snapshot?.ledger ?? emptyLedger();
  const taskIds = unshippedOf(history).map(({ id }) => id);
  const isSquashed =
    taskIds.length === 0 &&
    history.ahead.some(({ kind }) => kind === 'task') &&
    history.ahead.every(({ kind }) => kind !== 'foreign');
  if (history.ahead.length === 0 || isSquashed) {
    answer(
      options,
      { shipped: false, branch, task_ids: [] },
      () => `There is nothing to ship: ${branch} has no work that your branch lacks.`,
    );
    return 0;
  }
  if (!(await isConfirmed(options, history, context))) {
    answer(options, { shipped: false, branch, task_ids: taskIds }, () => 'Nothing was changed.');
    return 1;
  }

  if (options.pr) {
    const { shipPullRequest } = await import('../ship/pull-request.ts');
    const { url, created } = await shipPullRequest(checkout, history, ledger, await issueDigests(context, snapshot));
    answer(
      options,
      { shipped: true, branch, task_ids: taskIds, url, created },
      () => `${created ? 'Opened' : 'Updated'} ${url}`,
    );
    return 0;
  }
  await using repository = await openRepository(context);
  const backlogs = backlogsToMark(history, [snapshot?.outline.backlog, await configuredBacklog(context)]);
  const marking = {
    backlogs,
    completions: [...history.shipped, ...unshippedOf(history)],
    excused: excusedDigests(ledger),
  };
  const { commit, notes } = await mergeResults(repository, history, marking);
  const done = `Shipped ${plural(taskIds.length, 'task')}: ${checkout.branch ?? 'HEAD'} is now at ${commit.slice(0, 8)}.`;
  answer(options, { shipped: true, branch, task_ids: taskIds, commit, warnings: notes }, () =>
    [done, ...notes.map(oneLine)].join('\n'),
  );
  return 0;
};

async function isConfirmed(options: Options, { ahead, branch }: History, { checkout }: Context): Promise<boolean> {
  // --pr says what is wanted, and moves no branch of the user's.
  if (options.yes || (options.pr && !process.stdin.isTTY)) return true;
  for (const { id, message } of ahead.slice(0, COMMITS_LISTED))
    say(`  ${id.slice(0, 8)} ${head(oneLine(message.split('\n')[0] ?? ''), 100)}`);
  if (ahead.length > COMMITS_LISTED) say(`  …and ${ahead.length - COMMITS_LISTED} more`);
  if (!process.stdin.isTTY) throw new UserError('There is no terminal to ask on. Pass --yes to merge these commits.');
  return confirm(
    options.pr ? `Push ${branch} and open a pull request?` : `Merge these commits into ${checkout.branch ?? 'HEAD'}?`,
  );
}

/** A backlog that cannot be found now does not hold the work back. */
async function configuredBacklog({ checkout, settings }: Context) {
  if (settings.tasks?.startsWith('github:')) return undefined;
  const backlog = await loadBacklog({ root: checkout.root, tasks: settings.tasks, tag: settings.tasks_tag }).catch(
    () => undefined,
  );
  return backlog && { source: backlog.source, tag: settings.tasks_tag };
}

/** From the last run if it read GitHub, since an issue may have been edited since; otherwise from GitHub itself. */
async function issueDigests({ checkout, settings }: Context, snapshot: Snapshot | undefined): Promise<Set<string>> {
  if (snapshot?.outline.backlog.source.startsWith('github:'))
    return new Set(snapshot.outline.tasks.map(({ digest }) => digest));
  if (!settings.tasks?.startsWith('github:')) return new Set();
  const { source, tasks } = await loadBacklog({ root: checkout.root, tasks: settings.tasks });
  return new Set(tasks.map((task) => taskDigest(source, task)));
}
