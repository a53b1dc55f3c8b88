import { closest } from 'fastest-levenshtein';
import { UserError } from '#shared/errors';
import { oneLine } from '#shared/text';

export function unknownTask(id: string, tasks: readonly { id: string }[], who = 'There is no task'): UserError {
  const sameLetters = tasks.find((task) => task.id.toLowerCase() === id.toLowerCase());
  const nearest =
    sameLetters?.id ??
    closest(
      id,
      tasks.map((task) => task.id),
    );
  const subject = who.endsWith('names') ? `${who} "${oneLine(id)}", which is not a task` : `${who} "${oneLine(id)}"`;
  return new UserError(`${subject}. Did you mean ${oneLine(nearest)}? \`sluice plan\` lists them all.`);
}

/** The task with this id, or the leader of its group. */
export function findTask<Found extends { id: string; partOf?: string }>(tasks: readonly Found[], id: string): Found {
  const task = tasks.find((one) => one.id === id);
  if (!task) throw unknownTask(id, tasks);
  return task.partOf === undefined ? task : findTask(tasks, task.partOf);
}
