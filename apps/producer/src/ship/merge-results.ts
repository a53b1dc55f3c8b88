import { UserError, messageOf } from '#shared/errors';
import { merge } from '#shared/git/merge';
import { someOf } from '#shared/text';
import { type Marking, commitMarks } from '../branch/done-marks.ts';
import { type History, completionsOf, unshippedOf } from '../branch/history.ts';
import { findFooting } from '../branch/replay.ts';
import type { UserRepository } from '../branch/user-repository.ts';
import { markInPlace } from './mark-in-place.ts';
import { moveCheckout } from './move-checkout.ts';

/** Makes the whole result in Sluice's clone first, so that the user's branch only ever fast-forwards. */
export async function mergeResults(repository: UserRepository, history: History, marking: Marking) {
  const { checkout, clone } = repository;
  const { tip = checkout.head, ahead, branch } = history;
  await clone.fetch(checkout.root, [tip]);
  const last = ahead.at(-1);
  // Marks are made again, because the backlog may have changed since.
  const work = last?.kind === 'marks' ? last.parent : tip;
  const merged = await withUsersBranch(repository, history, work);
  const notes =
    merged === work || merged === checkout.head
      ? []
      : ['Your branch had moved, so this combination has not been validated. Run your tests.'];
  const marksFailed = (error: unknown) => void notes.push(`The backlog was not marked: ${messageOf(error)}`);

  const marks = await commitMarks(repository, merged, marking).catch(marksFailed);
  const commit = marks && (await clone.areAlike(marks, tip)) ? tip : (marks ?? merged);
  await repository.receive(commit, [tip]);
  await moveCheckout(repository, commit, ahead);
  notes.push(...((await markInPlace(repository, marking).catch(marksFailed)) ?? []));

  if (marking.backlogs.some(({ source }) => source.endsWith('.jsonl')))
    notes.push('Run `bd import`, so that beads takes the marks in.');

  // What is left on the result branch would look unshipped.
  if (commit !== tip && !(await repository.inspect(branch))?.checkedOutAt) {
    await repository.refs.set(`refs/sluice/replaced/${tip}`, tip);
    await repository.refs.delete(`refs/heads/${branch}`, tip);
  }
  return { commit, notes };
}

async function withUsersBranch(repository: UserRepository, history: History, work: string): Promise<string> {
  const { checkout, clone, author } = repository;
  const { head } = checkout;
  if (await clone.git.isAncestor(head, work)) return work;
  if (await clone.git.isAncestor(work, head)) return head;
  // A merge would bring back commits that the user has since amended, rebased or squashed.
  const isOwn = history.ahead.at(-1)?.kind !== 'foreign' && history.ahead.some(({ kind }) => kind === 'task');
  const wasRewritten =
    history.ahead[0]?.kind === 'foreign' || unshippedOf(history).length < completionsOf(history.ahead).length;
  if (isOwn && wasRewritten) return (await findFooting(repository, history)).tip;

  const { tree, conflicts } = await merge(clone, head, work);
  if (conflicts.length > 0) {
    const cause = `${history.branch} conflicts with your branch in ${someOf(conflicts, 10)}`;
    throw new UserError(`${cause}. Nothing was changed. To resolve it yourself: git merge ${history.branch}`);
  }
  return clone.commit({ tree, parents: [head, work], message: `Merge branch '${history.branch}'`, author });
}
