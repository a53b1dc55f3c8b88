import { z } from 'zod';
import { type ImplementerInput, implementerPrompt } from '#shared/prompts/implementer';
import { plannerPrompt } from '#shared/prompts/planner';
import type { Reason } from '#shared/protocol/work';
import { trailingJson } from '../agents/trailing-json.ts';
import { audit } from '../gate/audit.ts';
import { type RoleOrder, type RoleResult, playRole } from '../lanes/play-role.ts';
import type { Candidate, Draft } from './candidate.ts';
import { Blocked, type Cycle } from './cycle.ts';

export type Situation = Pick<ImplementerInput, 'plan' | 'feedback' | 'continuing'> & Pick<RoleOrder, 'omc'>;

const alreadyDoneSchema = z.object({ already_done: z.literal(true) });

/** Has an agent write, and saves and audits what it wrote, however its lane ends. */
export async function implement(cycle: Cycle, candidate: Candidate, situation: Situation): Promise<Draft> {
  const { task } = cycle.job;
  const { settings, prompts } = cycle.workshop.spec;
  const input = { task, settings, instructions: prompts.implementer, ...situation };

  candidate.beginWriting();
  const result = await playRole(cycle, {
    ...candidate.laneOrder('implementer'),
    prompt: (again) => implementerPrompt({ ...input, continuing: situation.continuing || again }),
    omc: situation.omc,
    prefer: candidate.agent,
    conversation: candidate.conversation,
    async saveWork() {
      await candidate.save(false);
      candidate.beginWriting();
    },
  }).catch(async (error: unknown) => {
    if (!(error instanceof Blocked && error.blocker.reason === 'recovery')) await candidate.save(false);
    throw error;
  });
  const work = await candidate.save(result.ok);
  candidate.agent = result.agent;
  candidate.conversation = result.conversation;
  if (!result.ok) throw laneFailure('implementer', result);

  const { message } = result;
  const claimsDone = alreadyDoneSchema.safeParse(trailingJson(message)).success;
  return { audit: await audit(cycle.workshop, work, task.claim), message, claimsDone };
}

/** The planner's plan, if the run has that role. */
export async function plan(cycle: Cycle, candidate: Candidate): Promise<string | undefined> {
  const { settings, prompts } = cycle.workshop.spec;
  const role = settings.roles.planner;
  if (!role) return undefined;
  const prompt = plannerPrompt(cycle.job.task, prompts.planner);
  const result = await playRole(cycle, {
    ...candidate.laneOrder('planner'),
    candidate: undefined,
    prompt: () => prompt,
  });
  if (result.ok) return result.message;
  if (role.required) throw laneFailure('planner', result);
  return undefined;
}

function laneFailure(role: string, { agent, timedOut, detail }: RoleResult & { ok: false }): Blocked {
  const reason: Reason = timedOut ? 'timeout' : 'agent-error';
  return new Blocked({ reason, detail: `${role} (${agent}): ${detail}` });
}
