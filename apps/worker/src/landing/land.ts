import { describeValidation } from '#shared/prompts/reviewer';
import type { Outcome, Rejection } from '#shared/protocol/events';
import type { Validation } from '#shared/protocol/evidence';
import type { LandJob } from '#shared/protocol/jobs';
import type { Stage } from '../validation/commands.ts';
import { Prover } from './prover.ts';
import { type Layer, stackUp } from './stack.ts';

/** Proposes a new green tip with as much of the waiting work as fits on it. Only the producer moves the branch. */
export async function proposeLanding(place: Omit<Stage, 'slot'>, job: LandJob): Promise<Outcome> {
  const { clone, spec } = place.workshop;
  const prover = new Prover(place);
  for (const { work, passed } of job.entries) prover.notePassed(await clone.treeOf(work.commit), passed);

  const breaking: Rejection[] = [];
  for (;;) {
    const entries = job.entries.filter(({ token }) => !breaking.some((rejection) => rejection.token === token));
    const { layers, conflicting } = await stackUp(clone, spec.author, job.tip, entries);
    const failure = await failureOfStack(prover, layers);
    if (!failure) return proposal(job, layers, [...breaking, ...conflicting]);

    // Where the base was allowed to be red, a red tip excuses nothing.
    const tipFailure = spec.settings.allow_red_base ? undefined : await prover.failureOf(job.tip, []);
    if (tipFailure) return obstructed(job, `validation now fails on the tip itself: ${describeValidation(tipFailure)}`);
    breaking.push(await bisect(prover, layers, failure));
  }
}

export const obstructed = (job: LandJob, obstacle: string): Outcome => ({ ...proposal(job, [], []), obstacle });

const proposal = ({ token, tip }: LandJob, layers: Layer[], rejected: Rejection[]) => ({
  type: 'proposed' as const,
  token,
  from: tip,
  to: layers.at(-1)?.commit ?? tip,
  landed: layers.map(({ entry, commit }) => ({ taskId: entry.task.id, token: entry.token, commit })),
  rejected,
});

async function failureOfStack(prover: Prover, layers: Layer[]): Promise<Validation | undefined> {
  const top = layers.at(-1);
  return (
    top &&
    prover.failureOf(
      top.commit,
      layers.map(({ entry }) => entry.task),
    )
  );
}

/** Finds a layer that turns a green stack red. The tip is green and the whole stack is red. */
async function bisect(prover: Prover, layers: Layer[], wholeFailure: Validation): Promise<Rejection> {
  let green = 0;
  let red = { height: layers.length, failure: wholeFailure };
  while (red.height - green > 1) {
    const height = Math.floor((green + red.height) / 2);
    const failure = await failureOfStack(prover, layers.slice(0, height));
    if (failure) red = { height, failure };
    else green = height;
  }
  const culprit = layers[green]?.entry;
  if (!culprit) throw new Error('An empty stack cannot be red');
  const detail = `It passed alone, but not together with the work that landed first. ${describeValidation(red.failure)}`;
  return { taskId: culprit.task.id, token: culprit.token, reason: 'validation', detail };
}
