import fs from 'node:fs';
import { join } from 'node:path';
import { CARRIED_CONFIG, CARRIED_INFO, configLine } from '#shared/git/create-clone';
import type { Slot } from './slot.ts';

/** Gives lanes a pristine git directory at `head`. Sluice never runs git in it, since lanes can write its config. */
export function renewLaneGit(slot: Slot, head: string, tags: string): void {
  const { git } = slot.workplace;
  const isPristine = slot.laneGitStamp === stampOf(slot, tags);
  if (!isPristine) createLaneGit(slot, head, tags);
  fs.writeFileSync(join(git, 'HEAD'), `${head}\n`, { flag: isPristine ? 'r+' : 'w' });
  // git tells racily clean files by the index's own time, so the copy keeps it.
  const { atime, mtime } = fs.statSync(join(slot.control, 'index'));
  fs.rmSync(join(git, 'index'), { force: true });
  fs.copyFileSync(join(slot.control, 'index'), join(git, 'index'));
  fs.utimesSync(join(git, 'index'), atime, mtime);
  slot.laneGitStamp = stampOf(slot, tags);
}

/** Changes whenever anything in the lanes' git directory does. No process can set a change time back. */
function stampOf({ workplace: { git, tree } }: Slot, tags: string): string {
  const stamp = (path: string): string => {
    const entry = entryAt(path);
    const inside = entry?.isDirectory() ? fs.readdirSync(path).map((name) => name + stamp(join(path, name))) : [];
    return ` ${entry?.ino} ${entry?.ctimeMs} ${entry?.size} (${inside.join()})`;
  };
  return stamp(git) + stamp(join(tree, '.git')) + tags;
}

function createLaneGit(slot: Slot, head: string, tags: string): void {
  const { git, tree } = slot.workplace;
  const clone = slot.clone.folder;
  for (const path of [git, join(tree, '.git')]) fs.rmSync(path, { recursive: true, force: true });
  for (const folder of ['objects/info', 'refs', 'info']) fs.mkdirSync(join(git, folder), { recursive: true });

  const isSha256 = head.length === 64;
  const config = [
    configLine('core.repositoryformatversion', isSha256 ? '1' : '0'),
    isSha256 ? configLine('extensions.objectformat', 'sha256') : '',
    configLine('core.logallrefupdates', 'true'),
    configLine('include.path', join(clone, CARRIED_CONFIG)),
  ];
  fs.writeFileSync(join(git, 'config'), config.join(''));
  fs.writeFileSync(join(git, 'objects/info/alternates'), `${join(clone, 'objects')}\n`);
  if (tags) fs.writeFileSync(join(git, 'packed-refs'), tags);
  for (const name of [...CARRIED_INFO.map((info) => `info/${info}`), 'shallow']) {
    if (sizeOf(join(clone, name)) > 0) fs.copyFileSync(join(clone, name), join(git, name));
  }
  fs.writeFileSync(join(tree, '.git'), `gitdir: ${git}\n`);
}

const sizeOf = (path: string) => fs.statSync(path, { throwIfNoEntry: false })?.size ?? 0;
export const entryAt = (path: string) => fs.lstatSync(path, { throwIfNoEntry: false });
