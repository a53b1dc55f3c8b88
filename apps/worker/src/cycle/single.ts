import { audit } from '../gate/audit.ts';
import { type GateResult, gate } from '../gate/gate.ts';
import type { Candidate, Draft } from './candidate.ts';
import type { Cycle } from './cycle.ts';
import { implement, plan } from './implement.ts';
import { type Earlier, enter } from './starting-point.ts';

/** One candidate, from a warm slot to the gate's decision. */
export async function runSingle(cycle: Cycle, candidate: Candidate, earlier: Earlier | undefined): Promise<GateResult> {
  candidate.lastSaved = earlier?.work;
  await enter(cycle, candidate, earlier?.work);
  return gateWithRepairs(cycle, candidate, await firstDraft(cycle, candidate, earlier));
}

async function firstDraft(cycle: Cycle, candidate: Candidate, earlier: Earlier | undefined): Promise<Draft> {
  if (earlier?.implemented) {
    return { audit: await audit(cycle.workshop, earlier.work, cycle.job.task.claim), message: '', claimsDone: false };
  }
  if (earlier) return implement(cycle, candidate, { feedback: earlier.feedback, continuing: !earlier.feedback });
  const thePlan = await plan(cycle, candidate);
  // Only the implementer writes.
  if (cycle.workshop.spec.settings.roles.planner) await enter(cycle, candidate);
  return implement(cycle, candidate, { plan: thePlan, feedback: cycle.job.resume?.feedback });
}

export async function gateWithRepairs(cycle: Cycle, candidate: Candidate, first: Draft): Promise<GateResult> {
  for (let draft = first; ; ) {
    const result = await gate(cycle, candidate, draft);
    if ('gated' in result || !result.repairable || candidate.round >= cycle.workshop.spec.settings.repairs)
      return result;
    candidate.round += 1;
    await enter(cycle, candidate, draft.audit.work);
    draft = await implement(cycle, candidate, { feedback: result.blocker.detail });
  }
}
