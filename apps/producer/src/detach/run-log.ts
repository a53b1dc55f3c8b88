import { join } from 'node:path';
import type { Project } from '#shared/project';

/** Tasks' logs end in .log, so no task's id can take this name. */
export const runLogPath = (project: Project, startedAt: Date): string =>
  join(project.logs, `run-${startedAt.toISOString().replace(/[:.]/g, '-')}.txt`);

export const isRunLog = (name: string): boolean => /^run-.*\.txt$/.test(name);
