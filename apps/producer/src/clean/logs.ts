import { lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '#shared/project';
import { plural } from '#shared/text';
import { isRunLog } from '../detach/run-log.ts';
import { type Item, namesIn } from './item.ts';

const DAY_MS = 86_400_000;

export function removeOldLogs(project: Project, keepDays: number): Item[] {
  const names = namesIn(project.logs);
  // A live run opens a task's log for each write, but holds its own open.
  const latestRunLog = names.findLast(isRunLog);
  return names.flatMap((name): Item[] => {
    const path = join(project.logs, name);
    const file = lstatSync(path, { throwIfNoEntry: false });
    if (!file?.isFile()) return [];
    if (keepDays > 0 && Date.now() - file.mtimeMs < keepDays * DAY_MS)
      return [{ kind: 'log', path, why: `written in the last ${plural(keepDays, 'day')} (--keep-days)` }];
    if (name === latestRunLog) return [{ kind: 'log', path, why: 'of the latest detached run' }];
    rmSync(path, { force: true });
    return [{ kind: 'log', path, bytes: file.size }];
  });
}
