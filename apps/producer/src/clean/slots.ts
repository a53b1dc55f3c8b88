import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { execa } from 'execa';
import { messageOf } from '#shared/errors';
import type { Project } from '#shared/project';
import { openSite } from '#worker';
import { type Context, openRepository } from '../context.ts';
import { type Item, namesIn } from './item.ts';

/** Removes each slot that no live process holds, once its work is saved. */
export async function removeIdleSlots(context: Context): Promise<Item[]> {
  const { checkout, project } = context;
  await using repository = await openRepository(context);
  const site = openSite({ checkout, project, clone: repository.clone, redisUrl: context.settings.redis_url });
  const items: Item[] = [];
  try {
    const stuck = await site.slots.rescueAbandoned(async (slot) => {
      if (!existsSync(slot.folder)) return;
      const bytes = await bytesIn(slot.folder);
      await slot.wipe();
      const leftovers = await removeTrash(project, `${basename(slot.folder)}.`);
      items.push(leftovers.find((item) => 'why' in item) ?? { kind: 'slot', path: slot.folder, bytes });
    });
    const unsaved = new Set(stuck.map(dirname));
    const remaining = namesIn(project.slots).filter((name) => /^\d+$/.test(name));
    for (const path of remaining.map((name) => join(project.slots, name))) {
      const why = unsaved.has(path)
        ? 'it holds work that could not be saved. Take what you need from its tree/, then delete it'
        : 'a live worker holds it';
      items.push({ kind: 'slot', path, why });
    }
    return items;
  } finally {
    await site.close();
  }
}

/** What is left of slots that a worker discarded, and could not delete. */
export function removeTrash(project: Project, prefix = ''): Promise<Item[]> {
  const names = namesIn(project.slots).filter((name) => /^\d+\.trash-\d+$/.test(name) && name.startsWith(prefix));
  return Promise.all(names.map((name) => removeFolder(join(project.slots, name))));
}

async function removeFolder(path: string): Promise<Item> {
  // Go, for one, makes read-only folders. Files keep their modes: they may be hard links into a cache.
  const unlock = ['-type', 'd', '!', '-perm', '-700', '-exec', 'chmod', 'u+rwx', '{}', ';'];
  await execa('find', [path, ...unlock], BARE);
  const bytes = await bytesIn(path);
  try {
    await rm(path, { recursive: true, force: true });
    return { kind: 'slot', path, bytes };
  } catch (error) {
    return { kind: 'slot', path, why: `it cannot be deleted (${messageOf(error)})` };
  }
}

async function bytesIn(folder: string): Promise<number> {
  const { stdout } = await execa('du', ['-sk', folder], BARE);
  return (Number.parseInt(stdout) || 0) * 1024;
}

/** Both programs go on past what they cannot read, and need none of Sluice's environment. */
const BARE = { reject: false, extendEnv: false, env: { PATH: process.env.PATH } } as const;
