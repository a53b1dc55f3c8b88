import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { savedMessage } from '#shared/git/trailers';
import type { Work } from '#shared/protocol/work';
import { someOf } from '#shared/text';
import { forcedFiles, laneUsedGit, saveLaneCommits } from './lane-commits.ts';
import { literally } from './rules.ts';
import type { PendingSave } from './slot-state.ts';
import type { Slot } from './slot.ts';
import { dirtySubmodules } from './submodules.ts';

/**
 * Saves the files as one commit on the base, whatever the lane did with git. If this throws, the slot still counts
 * as unsaved, and nothing resets it.
 */
export async function capture(slot: Slot, save: PendingSave, implemented: boolean): Promise<Work> {
  const { clone } = slot;
  const { base, author, ref } = save;
  const dirty = await dirtySubmodules(slot);
  if (dirty.length > 0) throw new Error(`the submodule ${someOf(dirty)} has changes, which cannot be committed here`);

  // No other process uses this index, so a lock on it is stale.
  rmSync(join(slot.control, 'index.lock'), { force: true });
  let tree = await addToTree(slot, '--all', ['.'], save.leftOut);
  if (laneUsedGit(slot)) {
    const forced = (await forcedFiles(slot)).map((file) => `:(glob)${literally(file)}`);
    if (forced.length > 0) tree = await addToTree(slot, '--force', forced, save.leftOut);
    await saveLaneCommits(slot, `${ref}-lane`);
  }
  const commit = await clone.commit({ tree, parents: [base], message: savedMessage(save.title, implemented), author });
  await clone.refs.set(ref, commit);

  const nested = (await clone.changedFiles(base, commit)).filter((change) => change.gitlink).map(({ path }) => path);
  if (nested.length > 0)
    throw new Error(`${someOf(nested)} is a git repository of its own, which cannot be committed here`);
  slot.remember({ unsaved: undefined });
  return { base, commit };
}

/** Adds files to Sluice's index, and gives the tree that it then holds. */
function addToTree(slot: Slot, flag: string, pathspecs: string[], leftOut: string[]): Promise<string> {
  // git refuses an exclusion whose plain start names an ignored path, so the first character is escaped.
  const globs = leftOut.map((pattern) => pattern.replace(/^[^\\*?[]/u, '\\$&'));
  const exclusions = globs.flatMap((glob) => [`:(exclude,glob)${glob}`, `:(exclude,glob)${glob}/**`]);
  const input = [...pathspecs, ...exclusions].join('\0');
  return slot.git.runBoth(['add', flag, '--pathspec-from-file=-', '--pathspec-file-nul'], ['write-tree'], { input });
}
