import { UserError } from '#shared/errors';
import type { TaskRecord } from '#shared/ledger/state';
import { oneLine } from '#shared/text';
import { findTask } from '../plan/find-task.ts';
import type { Snapshot } from './snapshot.ts';

/** The ledger's record of the task that a person names. */
export function findRecord(snapshot: Snapshot | undefined, id: string): TaskRecord {
  const record =
    snapshot && (snapshot.ledger.tasks.get(id) ?? snapshot.ledger.tasks.get(findTask(snapshot.outline.tasks, id).id));
  if (!record)
    throw new UserError(`No run has worked on ${oneLine(id)} yet. \`sluice status\` shows where each task stands.`);
  return record;
}
