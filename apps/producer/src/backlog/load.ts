import { existsSync, realpathSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { UserError } from '#shared/errors';
import type { Backlog } from './backlog.ts';
import { isOutsideRepository } from './claim.ts';
import { checkoutFiles } from './files.ts';
import { fileMeantBy, findBacklog } from './find.ts';
import type { Reading } from './format.ts';
import { GITHUB_PREFIX, noTasksIn, readBacklog } from './read.ts';
import { tasksOf } from './tasks.ts';

export interface BacklogRequest {
  /** The user's checkout. */
  root: string;
  /** A path, absolute or relative to the root, or "github:<label>". Without it, the usual places are searched. */
  tasks?: string | undefined;
  /** The tag to read in a Task Master file. */
  tag?: string | undefined;
}

export async function loadBacklog(request: BacklogRequest): Promise<Backlog> {
  const { source, reading } = await readRequested(request);
  if (reading.drafts.length === 0) throw noTasksIn(source, reading.warnings);
  const { tasks, problem } = tasksOf(reading.drafts);
  if (problem) throw new UserError(problem);
  const paths = reading.paths.filter((path) => !isOutsideRepository(path));
  return { source, format: reading.format, paths, tasks, warnings: reading.warnings };
}

async function readRequested({ root, tasks, tag }: BacklogRequest): Promise<{ source: string; reading: Reading }> {
  if (tasks?.startsWith(GITHUB_PREFIX)) {
    const { readGithubIssues } = await import('./formats/github-issues.ts');
    return { source: tasks, reading: await readGithubIssues(root, tasks.slice(GITHUB_PREFIX.length).trim()) };
  }
  const files = checkoutFiles(root);
  const named = tasks === undefined ? await findBacklog(files, tag, (path) => sourceOf(root, path)) : tasks;
  const source = sourceOf(root, await fileMeantBy(sourceOf(root, named), files));
  const reading = await readBacklog(source, { files, tag });
  if (!reading) throw new UserError(`There is no backlog at ${source}. Set "tasks" to the path of one.`);
  return { source, reading };
}

/** Links are followed, because a done mark belongs in the file that git tracks. */
function sourceOf(root: string, tasks: string): string {
  const given = resolve(realpathSync.native(root), tasks);
  const path = existsSync(given) ? realpathSync.native(given) : given;
  const inside = relative(realpathSync.native(root), path) || '.';
  return isOutsideRepository(inside) ? path : inside;
}
