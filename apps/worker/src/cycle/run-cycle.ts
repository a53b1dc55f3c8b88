import { messageOf } from '#shared/errors';
import type { Outcome } from '#shared/protocol/events';
import type { Blocker, Work } from '#shared/protocol/work';
import { Budget } from '../budget.ts';
import { audit, shareable } from '../gate/audit.ts';
import type { GateResult } from '../gate/gate.ts';
import type { BorrowedSlot } from '../slots/pool.ts';
import { Candidate } from './candidate.ts';
import { Blocked, type Cycle, Interrupted } from './cycle.ts';
import { runSingle } from './single.ts';
import { earlierWork } from './starting-point.ts';
import { teamFor } from './team-size.ts';
import { draftAsTeam, gateTeam } from './team.ts';

/** One attempt at one task. However it ends, the work is saved and the slots are free. */
export async function runCycle(given: Omit<Cycle, 'budget'>): Promise<Outcome> {
  const { job, workshop } = given;
  const seconds = workshop.spec.settings.task_wall_clock_seconds;
  const outOfTime = new Blocked({ reason: 'timeout', detail: `Out of time; task_wall_clock_seconds is ${seconds}.` });
  using budget = new Budget(seconds, outOfTime);
  const cycle: Cycle = { ...given, budget, signal: AbortSignal.any([given.signal, budget.signal]) };

  const borrowed: BorrowedSlot[] = [];
  const candidates: Candidate[] = [];
  const addCandidate = async (member?: { number: number; agent: string }) => {
    const loan = await workshop.slots.borrow();
    const candidate = new Candidate(cycle, loan.slot, member);
    borrowed.push(loan);
    candidates.push(candidate);
    return candidate;
  };
  const attempt = { token: job.token, taskId: job.task.id };
  try {
    const result = await attemptTask(cycle, addCandidate);
    return 'gated' in result
      ? { type: 'gated', ...attempt, gated: result.gated }
      : { type: 'blocked', ...attempt, blocker: result.blocker };
  } catch (error) {
    const saved = await shareableWork(cycle, candidates[0]?.lastSaved);
    if (error instanceof Interrupted) return { type: 'interrupted', ...attempt, saved };
    return { type: 'blocked', ...attempt, blocker: { work: saved, ...(await blockerFor(cycle, error)) } };
  } finally {
    for (const loan of borrowed) loan[Symbol.dispose]();
  }
}

type AddCandidate = (member?: { number: number; agent: string }) => Promise<Candidate>;

async function attemptTask(cycle: Cycle, addCandidate: AddCandidate): Promise<GateResult> {
  const { settings } = cycle.workshop.spec;
  const team = teamFor(
    settings,
    cycle.roster.able('implementer').map(({ agent }) => agent.name),
  );
  const isAlone = team.length === 0 || (team.length === 1 && settings.runner === 'team');
  // Work that a landing sent back has been chosen already. An interrupted team starts again, so that a person chooses.
  if (isAlone || cycle.job.resume?.feedback !== undefined) {
    const earlier = await earlierWork(cycle);
    return runSingle(cycle, await addCandidate(), earlier);
  }
  const candidates: Candidate[] = [];
  for (const [index, agent] of team.entries()) candidates.push(await addCandidate({ number: index + 1, agent }));
  return gateTeam(cycle, await draftAsTeam(cycle, candidates));
}

async function shareableWork({ workshop }: Cycle, work: Work | undefined): Promise<Work | undefined> {
  return work && audit(workshop, work, []).then(shareable, () => undefined);
}

async function blockerFor({ workshop }: Cycle, error: unknown): Promise<Blocker> {
  if (error instanceof Blocked) return error.blocker;
  return { reason: 'recovery', detail: `The worker failed: ${await workshop.privacy.redact(messageOf(error))}` };
}
