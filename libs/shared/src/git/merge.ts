import type { Clone } from './clone.ts';
import { joinTrees } from './join-trees.ts';

export interface Merge {
  /** With conflict markers, if there are conflicts. */
  tree: string;
  conflicts: string[];
}

/** Merges two commits from their common ancestor, without a work tree. */
export async function merge(clone: Clone, ours: string, theirs: string): Promise<Merge> {
  const args = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ours, theirs];
  const { code, stdout } = await clone.git.run(args, { answers: [1] });
  const [tree, ...paths] = stdout.toString().split('\0').filter(Boolean);
  if (!tree) throw new Error(`git could not merge ${theirs} into ${ours}`);
  // Some conflicts, such as those of renamed folders, list no path.
  return { tree, conflicts: code === 1 && paths.length === 0 ? ['(a renamed folder)'] : paths };
}

/** Applies the change from `base` to `commit` on top of `onto`, a commit or a tree, like a cherry-pick. */
export async function applyOnto(clone: Clone, change: { base: string; commit: string }, onto: string): Promise<Merge> {
  const [base, ours, theirs] = await Promise.all([
    clone.treeOf(change.base),
    clone.treeOf(onto),
    clone.treeOf(change.commit),
  ]);
  const tree = await joinTrees(clone, base, ours, theirs);
  if (tree) return { tree, conflicts: [] };
  // merge-tree takes no merge base before git 2.40, so `onto` is restated as a child of that base.
  const author = 'Sluice <sluice@localhost>';
  const restated = await clone.commit({ tree: ours, parents: [change.base], message: 'Merge base', author });
  return merge(clone, restated, change.commit);
}
