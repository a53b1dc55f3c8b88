import { messageOf } from '#shared/errors';
import { createBundle } from '#shared/git/bundle';
import type { Clone } from '#shared/git/clone';
import type { Outcome } from '#shared/protocol/events';
import type { Job } from '#shared/protocol/jobs';
import { type Cycle, Interrupted } from '../cycle/cycle.ts';
import { runCycle } from '../cycle/run-cycle.ts';
import { obstructed, proposeLanding } from '../landing/land.ts';
import { checkCommit } from '../validation/check-commit.ts';
import type { CommitSupply } from './commit-supply.ts';

export interface Result {
  outcome: Outcome;
  bundle?: Buffer;
}

type Means = Omit<Cycle, 'job' | 'budget'>;

/** Does a job of any kind. It never rejects. Without `supply`, this worker shares the producer's clone. */
export async function perform(job: Job, means: Means, supply: CommitSupply | undefined): Promise<Result> {
  try {
    const given = commitsGiven(job);
    await supply?.obtain(given, means.signal);
    const outcome = excuseIfAborted(await outcomeOf(job, means), means.signal);
    return { outcome, bundle: supply && (await bundleFor(means.workshop.clone, commitsMade(outcome), given)) };
  } catch (error) {
    if (error instanceof Interrupted)
      return { outcome: { type: 'interrupted', token: job.token, taskId: taskIdOf(job) } };
    return { outcome: failure(job, await means.workshop.privacy.redact(messageOf(error))) };
  }
}

export const taskIdOf = (job: Job): string | undefined => (job.kind === 'cycle' ? job.task.id : undefined);

async function outcomeOf(job: Job, means: Means): Promise<Outcome> {
  switch (job.kind) {
    case 'cycle':
      return runCycle({ ...means, job });
    case 'land':
      return proposeLanding(means, job);
    case 'check':
      return { type: 'checked', token: job.token, ...(await checkCommit(means, job.tip)) };
  }
}

/** A lane that the watchdog ended looks like one that crashed. */
function excuseIfAborted(outcome: Outcome, signal: AbortSignal): Outcome {
  if (!signal.aborted || outcome.type !== 'blocked' || outcome.blocker.reason === 'recovery') return outcome;
  return { type: 'interrupted', token: outcome.token, taskId: outcome.taskId, saved: outcome.blocker.work };
}

function failure(job: Job, cause: string): Outcome {
  const { token } = job;
  switch (job.kind) {
    case 'cycle':
      return { type: 'blocked', token, taskId: job.task.id, blocker: { reason: 'recovery', detail: cause } };
    case 'land':
      return obstructed(job, `a landing failed: ${cause}`);
    case 'check': {
      const validation = {
        ran: true,
        passed: false,
        returncode: 1,
        command_count: 0,
        command: 'making a slot',
        output: cause,
      };
      return { type: 'checked', token, setupPassed: false, validation };
    }
  }
}

function commitsGiven(job: Job): string[] {
  if (job.kind === 'cycle') return [job.base, ...(job.resume?.work ? [job.resume.work.commit] : [])];
  return [job.tip, ...(job.kind === 'land' ? job.entries.map(({ work }) => work.commit) : [])];
}

function commitsMade(outcome: Outcome): (string | undefined)[] {
  switch (outcome.type) {
    case 'gated':
      return [outcome.gated.work.commit];
    case 'blocked':
      return [outcome.blocker, ...(outcome.blocker.candidates ?? [])].map(({ work }) => work?.commit);
    case 'interrupted':
      return [outcome.saved?.commit];
    case 'proposed':
      return [outcome.to];
    case 'checked':
      return [];
  }
}

async function bundleFor(clone: Clone, made: (string | undefined)[], given: string[]): Promise<Buffer | undefined> {
  const wanted = made.filter((commit) => commit !== undefined).filter((commit) => !given.includes(commit));
  return wanted.length > 0 ? createBundle(clone, wanted, given) : undefined;
}
