import { statSync } from 'node:fs';
import { join } from 'node:path';
import { matchesAny } from '#shared/claims';
import type { Task } from '../backlog/backlog.ts';

/** The paths that keep a task apart from others: its claim, or else the existing files that it names in backticks. */
export function lockFinder(root: string, backlogPaths: readonly string[]): (task: Task) => string[] {
  const isBacklog = matchesAny(backlogPaths);
  const known = new Map<string, boolean>();
  const exists = (path: string) => {
    const isFile = known.get(path) ?? isFileAt(join(root, path));
    known.set(path, isFile);
    return isFile;
  };
  return ({ claim, title, body }) => {
    if (claim.length > 0) return claim.filter((path) => !isBacklog(path));
    const named = [...`${title}\n${body}`.matchAll(/`(?:\.\/)?([^`\s:]{1,300})(?::[\d:-]+)?`/g)].map(
      ([, path = '']) => path,
    );
    const isCode = (path: string) => !/\.(md|mdx|markdown)$|^\/|(^|\/)\.\.(\/|$)/i.test(path) && !isBacklog(path);
    return [...new Set(named)].filter((path) => isCode(path) && exists(path));
  };
}

function isFileAt(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}
