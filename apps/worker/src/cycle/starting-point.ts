import { applyOnto } from '#shared/git/merge';
import { savedMessage } from '#shared/git/trailers';
import { describeValidation } from '#shared/prompts/reviewer';
import { bullets } from '#shared/prompts/task-sections';
import type { Work } from '#shared/protocol/work';
import { type Position, at } from '../slots/reset.ts';
import { findSaved, wasImplemented } from '../slots/saved-work.ts';
import { prepareSlot } from '../validation/prepare.ts';
import type { Candidate } from './candidate.ts';
import { Blocked, type Cycle } from './cycle.ts';

/** Earlier work on the task, carried onto this cycle's base. */
export interface Earlier {
  work: Work;
  feedback: string | undefined;
  /** Whether it only has to go through the gate. */
  implemented: boolean;
}

export async function earlierWork({ job, workshop }: Cycle): Promise<Earlier | undefined> {
  const { clone, slots, spec } = workshop;
  const { resume, task, base } = job;
  if (!resume) return undefined;
  if (resume.token) await slots.rescueAbandoned();
  const saved = (resume.token && (await findSaved(clone, task.id, resume.token))) || resume.work;
  if (!saved || (await clone.treeOf(saved.commit)) === (await clone.treeOf(saved.base))) return undefined;

  const { tree, conflicts } = await applyOnto(clone, saved, base);
  const conflict =
    conflicts.length > 0 &&
    `Other work has landed since, and yours is now merged with it. Resolve the conflicts in these files so that both \
changes work, and remove the markers.\n${bullets(conflicts)}`;
  const feedback = [resume.feedback, conflict].filter(Boolean).join('\n\n') || undefined;
  const implemented = !feedback && !task.note && (await wasImplemented(clone, saved));
  const message = savedMessage(task.title, implemented);
  const commit = await clone.commit({ tree, parents: [base], message, author: spec.author });
  return { work: { base, commit }, feedback, implemented };
}

/** Puts the cycle's base in the slot, with any work on top. */
export async function enter(cycle: Cycle, candidate: Candidate, work?: Position): Promise<void> {
  const failedSetup = await prepareSlot(candidate.stage, work ?? at(cycle.job.base));
  // Work can break `setup`, and its repair needs the files all the same.
  if (failedSetup && !work)
    throw new Blocked({ reason: 'validation', detail: `setup: ${describeValidation(failedSetup)}` });
}
