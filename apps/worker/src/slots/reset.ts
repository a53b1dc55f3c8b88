import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { copyFiles } from './copied-files.ts';
import { entryAt, renewLaneGit } from './lane-git.ts';
import { type SlotRules, sparedIn } from './rules.ts';
import type { Slot } from './slot.ts';
import { redirectedSubmodules, resetSubmodules } from './submodules.ts';

/** What a slot is to hold. Lanes see `commit` as uncommitted changes on `base`. */
export interface Position {
  base: string;
  commit: string;
}

export const at = (commit: string): Position => ({ base: commit, commit });

/** Leaves exactly the commit's files, plus what `setup`, `copy` and `keep` account for. */
export async function resetSlot(slot: Slot, position: Position, rules: SlotRules): Promise<void> {
  if (slot.state.unsaved) throw new Error(`${slot.tree} holds work that is not saved`);
  if (redirectedSubmodules(slot).length > 0) await slot.wipe();
  try {
    await reset(slot, position, rules);
  } catch {
    // Nothing in it is worth keeping, and a new one has no stale lock, missing folder or unwritable file.
    await slot.wipe();
    await reset(slot, position, rules);
  }
}

async function reset(slot: Slot, { base, commit }: Position, rules: SlotRules): Promise<void> {
  const isNew = slot.pointAt(commit);
  const checkOut = ['read-tree', '--reset', '-u', '--no-recurse-submodules', commit];
  const spared = sparedIn(slot, rules).map((pattern) => `--exclude=/${pattern}`);
  await (isNew ? slot.git.run(checkOut) : slot.git.runBoth(checkOut, ['clean', '-ffdxq', ...spared]));
  await resetSubmodules(slot, rules.checkout);
  copyFiles(rules.copied, rules.checkout, slot.tree);
  renewLaneGit(slot, base, rules.tags);
  empty(slot.workplace.temp);
}

function empty(folder: string): void {
  if (entryAt(folder)?.isDirectory() && readdirSync(folder).length === 0) return;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
}
