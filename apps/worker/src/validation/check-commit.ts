import { NOT_VALIDATED, type Validation } from '#shared/protocol/evidence';
import type { TaskCard } from '#shared/protocol/jobs';
import { at } from '../slots/reset.ts';
import { type Stage, runCommands, validationCommands } from './commands.ts';
import { prepareSlot } from './prepare.ts';

export interface CommitCheck {
  setupPassed: boolean;
  /** If `setup` failed, its failure. */
  validation: Validation;
}

/** Proves `setup`, and then the project's and the tasks' validation, on one commit. */
export async function checkCommit(
  place: Omit<Stage, 'slot'>,
  commit: string,
  tasks: TaskCard[] = [],
): Promise<CommitCheck> {
  using borrowed = await place.workshop.slots.borrow();
  const stage = { ...place, slot: borrowed.slot };
  const failedSetup = await prepareSlot(stage, at(commit));
  if (failedSetup) return { setupPassed: false, validation: failedSetup };
  const commands = validationCommands(place.workshop.spec.settings, tasks);
  return {
    setupPassed: true,
    validation: commands.length > 0 ? await runCommands(stage, 'validation', commands) : NOT_VALIDATED,
  };
}
