import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Clone } from '#shared/git/clone';
import { Git } from '#shared/git/git';
import type { Workplace } from '../process/process.ts';
import { type SlotState, readSlotState, writeSlotState } from './slot-state.ts';

/**
 * A reusable worktree of Sluice's clone, with two git directories. `control` is Sluice's own: a linked worktree's
 * HEAD and index, which no lane can write. `git` is the one that lanes see: a throw-away repository that borrows the
 * clone's objects. So a lane's stash, branches and config reach no other slot, and making a slot needs no lock.
 */
export class Slot {
  readonly folder: string;
  readonly control: string;
  readonly clone: Clone;
  readonly workplace: Workplace;
  readonly git: Git;
  /** How the lanes' git directory stood when Sluice last wrote it. */
  laneGitStamp: string | undefined;
  #state: SlotState;

  constructor(folder: string, number: number, clone: Clone) {
    const [tree, git, temp, control] = [
      join(folder, 'tree'),
      join(folder, 'git'),
      join(folder, 'tmp'),
      join(folder, 'control'),
    ];
    this.folder = folder;
    this.control = control;
    this.clone = clone;
    this.workplace = { tree, git, temp, number, readable: [clone.folder, control] };
    this.git = new Git({ cwd: tree, gitDir: control, workTree: tree });
    this.#state = readSlotState(folder);
  }

  get tree(): string {
    return this.workplace.tree;
  }

  get state(): Readonly<SlotState> {
    return this.#state;
  }

  remember(news: SlotState): void {
    writeSlotState(this.folder, news);
    this.#state = { ...this.#state, ...news };
  }

  /** Points Sluice's side at a commit, making the slot's folders if need be. True if the slot is new. */
  pointAt(commit: string): boolean {
    const isNew = !existsSync(join(this.control, 'commondir'));
    if (isNew) {
      for (const folder of [this.tree, this.control]) mkdirSync(folder, { recursive: true });
      writeFileSync(join(this.control, 'commondir'), `${this.clone.folder}\n`);
    }
    // Overwritten in place, because some file systems flush a file that is truncated.
    writeFileSync(join(this.control, 'HEAD'), `${commit}\n`, { flag: isNew ? 'w' : 'r+' });
    return isNew;
  }

  async wipe(): Promise<void> {
    this.#state = {};
    if (!existsSync(this.folder)) return;
    // Moved first, so that a file which cannot be deleted does not keep the slot from being made again.
    const trash = `${this.folder}.trash-${Date.now()}`;
    await rename(this.folder, trash);
    await rm(trash, { recursive: true, force: true }).catch(() => {});
  }
}
