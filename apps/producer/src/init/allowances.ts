import type { RunSettings } from '#shared/settings/schema';
import type { Task } from '../backlog/backlog.ts';
import { allowanceFor, commandSorter } from '../plan/backlog-commands.ts';

/** What `allow_commands` lacks for these tasks' commands to run. */
export function missingAllowances(tasks: readonly Task[], settings: RunSettings): string[] {
  const { refused } = commandSorter(settings)([...new Set(tasks.flatMap(({ validate }) => validate))]);
  return [...new Set(refused.map(allowanceFor))];
}
