import { pathsOf } from '#shared/git/diff';
import { NOT_VALIDATED } from '#shared/protocol/evidence';
import type { Blocker, Gated } from '#shared/protocol/work';
import type { Candidate, Draft } from '../cycle/candidate.ts';
import type { Cycle } from '../cycle/cycle.ts';
import { validationCommands } from '../validation/commands.ts';
import { validate } from '../validation/prepare.ts';
import { shareable } from './audit.ts';
import { type Findings, auditObjection, judge } from './judge.ts';
import { review, reviewRoles } from './review.ts';
import { warningsAbout } from './warnings.ts';

export type GateResult = { gated: Gated } | { blocker: Blocker; repairable: boolean };

/** Validates and reviews a draft that passed its audits, and judges it. */
export async function gate(cycle: Cycle, candidate: Candidate, draft: Draft): Promise<GateResult> {
  const { task, taken } = cycle.job;
  const { settings } = cycle.workshop.spec;
  const { audit, message } = draft;
  const { work, changes } = audit;
  const commands = validationCommands(settings, [task]);
  const roles = reviewRoles(settings, pathsOf(changes));
  const warnings = warningsAbout(
    changes,
    commands.map(({ text }) => text),
  );
  const requiredRoles = roles.filter(({ required }) => required).map(({ role }) => role);

  const findings: Findings = {
    ...draft,
    taskId: task.id,
    requiredRoles,
    warnings,
    validation: NOT_VALIDATED,
    reviews: [],
  };
  if (!auditObjection(draft)) {
    const validation = await validate(candidate.stage, work, commands);
    // Also after a failed validation, so that one repair gets everything that is wrong.
    const reviews = await review(
      cycle,
      candidate,
      roles.map(({ role }) => role),
      { task, changes, validation, warnings, message },
    );
    Object.assign(findings, { validation, reviews });
  }

  const { evidence, objection } = judge(findings);
  if (!objection)
    return { gated: { work, taken, round: candidate.round, passed: commands.map(({ digest }) => digest), evidence } };
  const { reason, detail, repairable } = objection;
  return { blocker: { reason, detail, work: shareable(audit), evidence }, repairable };
}
