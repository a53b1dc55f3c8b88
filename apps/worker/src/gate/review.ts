import { matchesAny } from '#shared/claims';
import { type ReviewerInput, reviewerPrompt } from '#shared/prompts/reviewer';
import type { Review } from '#shared/protocol/evidence';
import { passes } from '#shared/protocol/verdict';
import { dutyOf } from '#shared/roles';
import type { RunSettings } from '#shared/settings/schema';
import { allEnded } from '../all-ended.ts';
import type { Candidate } from '../cycle/candidate.ts';
import type { Cycle } from '../cycle/cycle.ts';
import { playRole } from '../lanes/play-role.ts';

/** The roles that review a change to these paths. */
export const reviewRoles = (settings: RunSettings, paths: readonly string[]): { role: string; required: boolean }[] =>
  Object.entries(settings.roles)
    .filter(([role, { when }]) => dutyOf(role) === 'review' && (when.length === 0 || paths.some(matchesAny(when))))
    .map(([role, { required }]) => ({ role, required }));

/** Runs the review lanes side by side. */
export function review(
  cycle: Cycle,
  candidate: Candidate,
  roles: string[],
  input: Omit<ReviewerInput, 'role'>,
): Promise<Review[]> {
  return allEnded(
    roles.map(async (role): Promise<Review> => {
      const prompt = reviewerPrompt({ ...input, role, instructions: cycle.workshop.spec.prompts[role] });
      const result = await playRole(cycle, {
        ...candidate.laneOrder(role),
        prompt: () => prompt,
        avoid: candidate.agent,
      });
      const { agent } = result;
      if (result.ok && result.verdict) return { role, agent, ...result.verdict, ok: passes(result.verdict) };
      return { role, agent, verdict: null, ok: false, summary: result.ok ? '' : result.detail, findings: [] };
    }),
  );
}
