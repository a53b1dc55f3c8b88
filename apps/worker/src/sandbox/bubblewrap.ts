import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { Backend } from './backend.ts';
import { isInside, isMasked, layered, type Rule, ruleAt } from './rules.ts';

export const bubblewrap: Backend = {
  program: 'bwrap',
  advice: 'Install bubblewrap (such as `sudo apt install bubblewrap`) and let it create user namespaces',
  staysAsParent: true,

  argumentsFor({ rules, tree, network }) {
    const layers = layered(rules);
    return [
      ['--die-with-parent', '--unshare-pid', '--unshare-ipc', ...(network ? [] : ['--unshare-net'])],
      ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
      // With its capabilities root could undo the mounts, and even without them it could change kernel settings.
      process.getuid?.() === 0 ? ['--cap-drop', 'ALL', '--ro-bind', '/proc/sys', '/proc/sys'] : [],
      ...layers.map(mount),
      ...[...lostLinks(rules, layers)].map(([link, target]) => ['--symlink', target, link]),
      // Last, because the mounts inside a hidden folder first need their places made.
      ...layers
        .filter(({ access, isFolder }) => access === 'hide' && isFolder)
        .map(({ path }) => ['--remount-ro', path]),
      ['--chdir', tree],
    ].flat();
  },
};

function mount({ access, path, isFolder, standIn }: Rule): string[] {
  if (access === 'read') return ['--ro-bind-try', path, path];
  if (access === 'write') return [isInside(path, '/dev') ? '--dev-bind-try' : '--bind-try', path, path];
  // Devices do not open on this mount, so reading the file fails.
  return isFolder ? ['--tmpfs', path] : ['--ro-bind', standIn ?? '/dev/null', path];
}

/** The symbolic links, in folders that are masked, by which visible paths were named. */
function lostLinks(rules: Rule[], layers: Rule[]): Map<string, string> {
  const links = new Map<string, string>();
  for (const rule of rules) {
    if (rule.spelled === rule.path || isMasked(rule)) continue;
    let folder = '/';
    for (const name of rule.spelled.split('/')) {
      const place = join(folder, name);
      folder = existsSync(place) ? realpathSync.native(place) : place;
      if (folder !== place && isMasked(ruleAt(layers, place))) links.set(place, folder);
    }
  }
  return links;
}
