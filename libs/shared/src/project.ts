import { homedir } from 'node:os';
import { join } from 'node:path';
import { type Checkout, firstCommitOf } from './git/checkout.ts';
import { safeName } from './git/refs.ts';
import type { Settings } from './settings/schema.ts';

/** A repository's namespace in Redis, and its folders on this machine. */
export interface Project {
  name: string;
  home: string;
  clone: string;
  slots: string;
  logs: string;
  redis: string;
  runs: string;
}

export async function locateProject(checkout: Checkout, settings: Settings): Promise<Project> {
  const name = settings.project ?? (await firstCommitOf(checkout)).slice(0, 12);
  const home = settings.home ?? join(process.env.XDG_STATE_HOME || join(homedir(), '.local/state'), 'sluice');
  const inside = (part: string) => join(home, name, part);
  return {
    name,
    home,
    clone: inside('clone.git'),
    slots: inside('slots'),
    logs: inside('logs'),
    redis: inside('redis'),
    runs: inside('runs'),
  };
}

/** Without a task, the log of landings and of the check before the start. */
export const taskLogPath = (project: Project, taskId: string | undefined): string =>
  join(project.logs, taskId === undefined ? 'landings.txt' : `${safeName(taskId)}.log`);
