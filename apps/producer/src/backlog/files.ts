import { readdirSync, readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { hasCode, messageOf, UserError } from '#shared/errors';
import type { BacklogFiles } from './backlog.ts';
import { refuseLargeBacklog } from './limits.ts';

/** The files on disk. Reads are synchronous, which is several times faster for a folder of small files. */
export function checkoutFiles(root: string): BacklogFiles {
  return {
    read: async (path) =>
      unlessMissing(path, () => {
        const file = resolve(root, path);
        const stats = statSync(file);
        if (!stats.isFile()) return undefined;
        refuseLargeBacklog(path, stats.size);
        return readFileSync(file);
      }),
    list: async (folder) => unlessMissing(folder, () => readdirSync(resolve(root, folder))),
  };
}

function unlessMissing<Result>(path: string, read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error instanceof UserError ? error : new UserError(`Cannot read ${path}: ${messageOf(error)}`);
  }
}
