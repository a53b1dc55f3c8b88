import fs from 'node:fs';
import { join } from 'node:path';
import { entryAt } from './lane-git.ts';
import type { Slot } from './slot.ts';

/** Whether a lane has added, committed or stashed anything. */
export function laneUsedGit(slot: Slot): boolean {
  const objects = join(slot.workplace.git, 'objects');
  return Boolean(entryAt(objects)?.isDirectory()) && fs.readdirSync(objects).some((name) => name !== 'info');
}

/** Ignored files that a lane added on purpose, with `git add -f`. */
export async function forcedFiles(slot: Slot): Promise<string[]> {
  const index = join(slot.workplace.git, 'index');
  if (!entryAt(index)?.isFile()) return [];
  const args = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'];
  const files = await slot.git.entries(args, { env: { GIT_INDEX_FILE: index }, answers: [128] });
  return files.filter((file) => fs.existsSync(join(slot.tree, file)));
}

/** Saves every commit and stash that a lane made, also those that it then left behind. */
export async function saveLaneCommits(slot: Slot, refPrefix: string): Promise<void> {
  const { clone, workplace } = slot;
  const logs = join(workplace.git, 'logs');
  if (!entryAt(logs)?.isDirectory()) return;
  const files = fs.readdirSync(logs, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const entries = files.flatMap((file) => [
    ...fs.readFileSync(join(file.parentPath, file.name), 'utf8').matchAll(/^\w+ ([0-9a-f]{40,64}) /gm),
  ]);
  const logged = await clone.missing([...new Set(entries.map(([, commit = '']) => commit))]);
  if (logged.length === 0) return;

  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(workplace.git, 'objects')) };
  const list = (...args: string[]) => clone.git.text(['rev-list', '--ignore-missing', ...args], { env });
  const tips = (await list('--no-walk', ...logged)).split('\n').filter(Boolean);
  const pack = ['pack-objects', '--quiet', '--revs', join(clone.folder, 'objects/pack/pack')];
  const base = fs.readFileSync(join(slot.control, 'HEAD'), 'utf8');
  await clone.git.run(pack, { env, input: `${tips.join('\n')}\n^${base}` });
  for (const tip of tips) await clone.refs.set(`${refPrefix}-${tip.slice(0, 12)}`, tip);
}
