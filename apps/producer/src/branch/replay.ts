import { UserError } from '#shared/errors';
import type { Clone } from '#shared/git/clone';
import { applyOnto } from '#shared/git/merge';
import { completionsIn } from '#shared/git/trailers';
import { head, oneLine, someOf } from '#shared/text';
import type { Commit, History } from './history.ts';
import type { UserRepository } from './user-repository.ts';

export interface Footing {
  /** The user's commit with the unshipped work on top, and without done marks. */
  tip: string;
  /** Whether the result branch's commits had to be made again, or dropped. */
  rewritten: boolean;
  /** Work that the user has merged in a way that kept no trailers. */
  shippedByHand: Commit[];
}

const COMMITS_SEARCHED_FOR_A_SQUASH = 100;

/** Sluice's own commits on the result branch. Any before them are a past of the user's branch that was rewritten. */
export function ownCommits({ ahead, branch }: History): Commit[] {
  const first = ahead.findIndex(({ kind }) => kind !== 'foreign');
  const own = ahead.slice(Math.max(first, 0));
  const foreign = own.findLast(({ kind }) => kind !== 'task' && kind !== 'taken' && kind !== 'marks');
  if (!foreign) return own;
  const found = `${branch} has a commit that Sluice did not make (${foreign.id.slice(0, 8)} ${head(oneLine(foreign.message), 60)})`;
  throw new UserError(
    `${found}. Merge the branch with \`sluice ship\`, or rename it with \`git branch -m\`, and run again.`,
  );
}

/** Where a run builds. It writes to Sluice's clone only. */
export async function findFooting(repository: UserRepository, history: History): Promise<Footing> {
  const { checkout, clone } = repository;
  const work = ownCommits(history).filter(({ kind }) => kind !== 'marks');
  if (history.tip) await clone.fetch(checkout.root, [history.tip]);
  const [first, last] = [work[0], work.at(-1)];
  if (!first || !last) return { tip: checkout.head, rewritten: history.ahead.length > 0, shippedByHand: [] };
  if (first.parent === checkout.head) return { tip: last.id, rewritten: false, shippedByHand: [] };

  const isShipped = ({ message }: Commit) =>
    completionsIn(message).some(({ attempt }) => history.shippedAttempts.has(attempt));
  // Taken files go with the task that follows them.
  const unshipped = work.filter(
    (commit, index) => !isShipped(commit.kind === 'taken' ? (work[index + 1] ?? commit) : commit),
  );
  const whole = { base: first.parent, commit: last.id };
  const allShipped = { tip: checkout.head, rewritten: true, shippedByHand: unshipped };
  if (unshipped.length === 0 || (await contains(clone, checkout.head, whole))) return allShipped;

  const replayed = await replay(repository, unshipped);
  if (typeof replayed === 'string') return { tip: replayed, rewritten: true, shippedByHand: [] };
  if (await wasSquashed(repository, whole)) return allShipped;
  const subject = head(oneLine(replayed.commit.message.split('\n')[0] ?? ''), 60);
  const cause = `Your branch has moved, and "${subject}" on ${history.branch} now conflicts with it in ${someOf(replayed.conflicts)}`;
  const fix = `Merge it yourself with \`git merge ${history.branch}\`, or discard it with \`git branch -D ${history.branch}\``;
  throw new UserError(`${cause}. ${fix}. Nothing was changed.`);
}

async function replay({ clone, checkout, author }: UserRepository, commits: Commit[]) {
  let tip = checkout.head;
  for (const commit of commits) {
    const { tree, conflicts } = await applyOnto(clone, { base: commit.parent, commit: commit.id }, tip);
    if (conflicts.length > 0) return { commit, conflicts };
    if (commit.kind === 'taken' && tree === (await clone.treeOf(tip))) continue;
    tip = await clone.commit({ tree, parents: [tip], message: commit.message, author });
  }
  return tip;
}

type Range = { base: string; commit: string };

async function contains(clone: Clone, commit: string, change: Range): Promise<boolean> {
  const { tree, conflicts } = await applyOnto(clone, change, commit);
  return conflicts.length === 0 && tree === (await clone.treeOf(commit));
}

/** The user may have squashed the work, and then edited the same lines. */
async function wasSquashed({ clone, checkout }: UserRepository, change: Range): Promise<boolean> {
  const since = await clone.git.text(['rev-list', '--first-parent', '--reverse', `${change.base}..${checkout.head}`]);
  for (const commit of since.split('\n').filter(Boolean).slice(0, COMMITS_SEARCHED_FOR_A_SQUASH)) {
    if (await contains(clone, commit, change)) return true;
  }
  return false;
}
