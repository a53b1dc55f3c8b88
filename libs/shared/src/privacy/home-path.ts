import { existsSync } from 'node:fs';
import { type Finder, literal } from './finder.ts';

/** Homes that are the same on countless machines, and that ordinary code, XPaths and container files mention. */
const COMMON_HOME = /^\/([^/]+|home\/(user|node|app|runner|ubuntu|vscode|admin)|usr\/src\/app|var\/www)$/;
const CONTAINER_FILE = /(docker|container)file|devcontainer|\.ya?ml$/i;

/** Finds a home folder where a path starts with it, but not in src/root/x or in a longer name. */
export function homeFinder(folder: string): Finder {
  const home = folder.replace(/\/+$/, '');
  if (!home) return () => [];
  const name = literal(home);
  const pattern = new RegExp(
    String.raw`${name}(?<=(?:^|[^\w.~*})\]-]|\\[nt]|\s-[IL]|\[[\d;]*m)${name})(?![\w-]|\.\w)(?=([\w./@-]{0,200}))`,
    'g',
  );
  const isOurs = (rest: string, path: string) =>
    !COMMON_HOME.test(home) || (/\w/.test(rest) && !CONTAINER_FILE.test(path) && existsSync(home + rest));
  return (text, path) =>
    [...text.matchAll(pattern)]
      .filter(([, rest = '']) => isOurs(rest, path))
      .map(({ index }) => ({ rule: 'home path', start: index, end: index + home.length, standIn: '~' }));
}
