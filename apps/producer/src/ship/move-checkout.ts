import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { UserError, messageOf } from '#shared/errors';
import { pathsOf } from '#shared/git/diff';
import { someOf } from '#shared/text';
import type { Commit } from '../branch/history.ts';
import { takenFiles, treeWithWorkingFiles } from '../branch/take-files.ts';
import { readWorkingState } from '../branch/uncommitted.ts';
import type { UserRepository } from '../branch/user-repository.ts';

const UNFINISHED = {
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
};

/** Fast-forwards the user's branch and files. It refuses, with nothing changed, if uncommitted work is in the way. */
export async function moveCheckout(
  repository: UserRepository,
  commit: string,
  shipping: readonly Commit[],
): Promise<void> {
  const { git } = repository.checkout;
  const gitDir = await git.text(['rev-parse', '--absolute-git-dir']);
  const [, unfinished] = Object.entries(UNFINISHED).find(([file]) => existsSync(join(gitDir, file))) ?? [];
  if (unfinished) throw new UserError(`A ${unfinished} is under way in your checkout. Finish or abort it, then ship.`);

  const replaced = await filesToReplace(repository, commit, shipping);
  try {
    if (replaced.length > 0) {
      const input = replaced.map((path) => `${path}\0`).join('');
      // Staged first, so that `restore` also knows the untracked ones that the work removes.
      await git.run(['update-index', '--add', '--remove', '-z', '--stdin'], { input });
      const present = replaced.filter((path) =>
        lstatSync(join(repository.checkout.root, path), { throwIfNoEntry: false }),
      );
      const restore = [
        '--literal-pathspecs',
        'restore',
        `--source=${commit}`,
        '--staged',
        '--worktree',
        '--pathspec-from-file=-',
        '--pathspec-file-nul',
      ];
      if (present.length > 0) await git.run(restore, { input: present.join('\0') });
    }
    await git.run(['merge', '--quiet', '--ff-only', '--no-autostash', '--no-overwrite-ignore', commit]);
  } catch (error) {
    throw new UserError(`Your branch was not moved. ${messageOf(error)}`);
  }
}

/** The uncommitted files that the commit changes. Each must still be exactly what a run took. */
async function filesToReplace(
  repository: UserRepository,
  commit: string,
  shipping: readonly Commit[],
): Promise<string[]> {
  const { checkout, clone } = repository;
  const changes = await clone.changedFiles(checkout.head, commit);
  const uncommitted = new Set((await readWorkingState(checkout)).uncommitted);
  const inTheWay = changes.map(({ path }) => path).filter((path) => uncommitted.has(path));
  if (inTheWay.length === 0) return [];

  const taken = await takenFiles(clone, shipping);
  const onDisk = await treeWithWorkingFiles(repository, inTheWay);
  const differing = new Map<string, Set<string>>();
  for (const source of new Set(taken.values()))
    differing.set(source, new Set(pathsOf(await clone.changedFiles(source, onDisk))));
  // A staged version that is neither committed nor on disk exists nowhere else.
  const staged = new Set(await checkout.git.entries(['diff-index', '--cached', '--name-only', '-z', 'HEAD']));
  const edited = new Set(await checkout.git.entries(['ls-files', '--modified', '-z']));
  const precious = inTheWay.filter(
    (path) => (differing.get(taken.get(path) ?? '')?.has(path) ?? true) || (staged.has(path) && edited.has(path)),
  );
  if (precious.length > 0) {
    throw new UserError(
      `Shipping would overwrite your uncommitted changes to ${someOf(precious, 10)}. Commit or stash them, then ship. Nothing was changed.`,
    );
  }
  return inTheWay;
}
