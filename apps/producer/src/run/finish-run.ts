import { messageOf } from '#shared/errors';
import type { Ledger, TaskRecord } from '#shared/ledger/state';
import { backlogsToMark, commitMarks } from '../branch/done-marks.ts';
import { type History, commitsBetween, completionsOf } from '../branch/history.ts';
import type { ResultBranch } from '../branch/result-branch.ts';
import type { TaskBranches } from '../branch/task-branches.ts';
import type { BacklogPlace } from '../plan/outline.ts';

/** The digests of the tasks that a person counts as done. */
export const excusedDigests = (ledger: Ledger): Set<string> =>
  new Set(
    [...ledger.tasks.values()]
      .filter(({ status }) => status.state === 'skipped' && status.done)
      .flatMap(({ task }) => task.members.map(({ digest }) => digest)),
  );

/** Puts the done marks on the result branch. Returns a warning if that fails: the tasks are done all the same. */
export async function publishMarks(
  branch: ResultBranch,
  history: History,
  backlog: BacklogPlace,
  ledger: Ledger,
): Promise<string | undefined> {
  const { repository, tip } = branch;
  if (branch.isReplayed) return undefined;
  try {
    const landed = completionsOf(await commitsBetween(repository.clone.git, repository.checkout.head, tip));
    const marking = {
      backlogs: backlogsToMark(history, [backlog]),
      completions: [...history.shipped, ...landed],
      excused: excusedDigests(ledger),
    };
    const marks = await commitMarks(repository, tip, marking);
    if (marks && !(await branch.holds(marks))) {
      await branch.prepare(marks);
      await branch.publish(marks, tip);
    }
    return undefined;
  } catch (error) {
    return `The done marks are not on ${branch.name}; \`sluice ship\` will make them. ${messageOf(error)}`;
  }
}

/** Work that did not land gets a branch, and loses it again when it lands. */
export function showOnBranch(branches: TaskBranches, { task, status, work }: TaskRecord): void {
  if (status.state === 'completed') branches.show(task.id, undefined);
  else if (work && (status.state === 'deferred' || status.state === 'ready' || status.state === 'skipped'))
    branches.show(task.id, work);
}
