import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Slot } from './slot.ts';

/** Checks out every submodule at its recorded commit, with nothing else in it. */
export async function resetSubmodules(slot: Slot, checkout: string): Promise<void> {
  if (!existsSync(join(slot.tree, '.gitmodules'))) {
    if (slot.state.submodules) slot.remember({ submodules: undefined });
    return;
  }
  const update = ['submodule', '--quiet', 'update', '--init', '--recursive', '--force', '--checkout'];
  // Only a claim that names .gitmodules can change it, so its URLs are the user's own and may be local paths.
  const git = (...config: string[]) => slot.git.run(['-c', 'protocol.file.allow=always', ...config, ...update]);
  const localCopies = await localSources(slot, checkout);
  // The user's copies need no network, but may lack a commit. `init` writes the config that all slots share.
  await slot.clone.locked(() => git(...localCopies).catch(() => git()));

  const each = [
    'submodule',
    '--quiet',
    'foreach',
    '--recursive',
    String.raw`git clean -ffdxq && printf '%s\0' "$displaypath"`,
  ];
  const paths = await slot.git.entries(each);
  slot.remember({ submodules: Object.fromEntries(paths.map((path) => [path, linkOf(slot, path) ?? ''])) });
}

async function localSources(slot: Slot, checkout: string): Promise<string[]> {
  const args = ['config', '-z', '--file', '.gitmodules', '--get-regexp', String.raw`^submodule\..*\.path$`];
  return (await slot.git.entries(args, { answers: [1] })).flatMap((entry) => {
    const [key = '', path = ''] = entry.split('\n');
    const isThere = existsSync(join(checkout, path, '.git'));
    return isThere ? ['-c', `${key.replace(/path$/, 'url')}=${join(checkout, path)}`] : [];
  });
}

function linkOf(slot: Slot, path: string): string | undefined {
  const link = join(slot.tree, path, '.git');
  return lstatSync(link, { throwIfNoEntry: false })?.isFile() ? readFileSync(link, 'utf8') : undefined;
}

/** Submodules whose `.git` file a lane changed. Running git there would obey a config that the lane wrote. */
export const redirectedSubmodules = (slot: Slot): string[] =>
  Object.entries(slot.state.submodules ?? {})
    .filter(([path, link]) => existsSync(join(slot.tree, path)) && linkOf(slot, path) !== link)
    .map(([path]) => path);

/** Submodules with changes, which a commit of this repository cannot hold. */
export async function dirtySubmodules(slot: Slot): Promise<string[]> {
  const paths = Object.keys(slot.state.submodules ?? {});
  const redirected = redirectedSubmodules(slot);
  if (paths.length === 0 || redirected.length > 0) return redirected;
  const status = await slot.git.entries(['status', '--porcelain=v2', '-z', '--ignore-submodules=none', '--no-renames']);
  return status.filter((line) => /^1 .. S(?!\.\.\.)/.test(line)).map((line) => line.split(' ').slice(8).join(' '));
}
