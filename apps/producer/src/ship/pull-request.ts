import { execa } from 'execa';
import { UserError } from '#shared/errors';
import type { Checkout } from '#shared/git/checkout';
import { gitEnvironment } from '#shared/git/git';
import type { Ledger } from '#shared/ledger/state';
import { type History, unshippedOf } from '../branch/history.ts';
import { findGithubRepository, openOrUpdatePullRequest } from '../github/pull-request.ts';
import { pullRequestText } from './pull-request-text.ts';

/** `issues` holds the digests of the tasks that are GitHub issues. */
export async function shipPullRequest(
  checkout: Checkout,
  history: History,
  ledger: Ledger,
  issues: ReadonlySet<string>,
) {
  const { root, branch: base } = checkout;
  if (!base)
    throw new UserError('A pull request needs a branch to merge into, and HEAD is detached. Switch to a branch.');
  const { remote } = await findGithubRepository(root);
  const { branch } = history;
  if (!remote) throw new UserError(`There is no remote to push ${branch} to. Add one: git remote add origin URL`);
  // A replay rewrites the branch. These two flags still refuse to overwrite what someone else has pushed to it.
  const args = ['push', '--quiet', '--force-with-lease', '--force-if-includes', '--', remote, `refs/heads/${branch}`];
  // With the user's terminal and hooks, as their own push would be.
  const push = await execa('git', args, {
    cwd: root,
    env: gitEnvironment(),
    extendEnv: false,
    stdin: 'inherit',
    reject: false,
  });
  if (push.failed)
    throw new UserError(`${branch} could not be pushed to ${remote}: ${push.stderr || push.shortMessage}`);

  const subjects = new Map(history.ahead.map(({ id, message }) => [id, message.split('\n')[0] ?? '']));
  const records = new Map(
    [...ledger.tasks.values()].flatMap((record) => record.task.members.map(({ digest }) => [digest, record] as const)),
  );
  const tasks = unshippedOf(history).map(({ id, digest, commit }) => {
    const record = records.get(digest);
    return { id, commit, isIssue: issues.has(digest), title: subjects.get(commit) ?? id, evidence: record?.evidence };
  });
  return openOrUpdatePullRequest({ root, head: branch, base, ...pullRequestText(tasks) });
}
