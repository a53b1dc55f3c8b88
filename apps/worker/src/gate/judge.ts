import { describeValidation } from '#shared/prompts/reviewer';
import { type Evidence, PRECEDENCE, type Review, type Validation } from '#shared/protocol/evidence';
import type { Reason } from '#shared/protocol/work';
import { someOf } from '#shared/text';
import type { Audit } from './audit.ts';

/** All that is known about one tree. */
export interface Findings {
  taskId: string;
  audit: Pick<Audit, 'tree' | 'privacyHits' | 'outOfScope' | 'unresolved'> & { changes: readonly unknown[] };
  /** The implementer's last message, and whether it says that no change is needed. */
  message: string;
  claimsDone: boolean;
  validation: Validation;
  requiredRoles: string[];
  reviews: Review[];
  warnings: string[];
}

export interface Objection {
  reason: Reason;
  /** For the report, and for the implementer if it gets to repair. */
  detail: string;
  repairable: boolean;
}

/** The gate. Pure. The work is ready exactly when there is no objection. */
export function judge(findings: Findings): { evidence: Evidence; objection: Objection | undefined } {
  const { audit, validation } = findings;
  const objection = auditObjection(findings) ?? checkObjection(findings);
  const isPrivate = audit.privacyHits.length > 0;
  const evidence: Evidence = {
    task_id: findings.taskId,
    tree: audit.tree,
    ready: objection === undefined,
    conservative_gate: {
      required_roles: findings.requiredRoles,
      roles: findings.reviews,
      objective_ok: validation.passed,
      precedence: PRECEDENCE,
    },
    validation,
    privacy: isPrivate ? { clean: false, hits: audit.privacyHits.slice(0, 100) } : { clean: true },
    // A path can be what is private.
    scope:
      audit.outOfScope.length > 0
        ? { clean: false, paths: isPrivate ? [] : audit.outOfScope.slice(0, 100) }
        : { clean: true },
    already_done: audit.changes.length === 0 && findings.claimsDone,
    warnings: isPrivate ? [] : findings.warnings,
  };
  return { evidence, objection };
}

/** An objection that makes validating and reviewing pointless, or unsafe. */
export function auditObjection({
  audit,
  message,
  claimsDone,
}: Pick<Findings, 'audit' | 'message' | 'claimsDone'>): Objection | undefined {
  if (audit.privacyHits.length > 0) {
    const hits = someOf(
      audit.privacyHits.map(({ path, rule }) => `${path} (${rule})`),
      5,
    );
    const detail = `Private content in ${hits}. The work stays under refs/sluice/saved/ in the worker's clone.`;
    return { reason: 'privacy', detail, repairable: false };
  }
  if (audit.outOfScope.length > 0) {
    const detail = `It changes paths that the task does not claim: ${someOf(audit.outOfScope, 20)}`;
    return { reason: 'scope', detail, repairable: true };
  }
  if (audit.unresolved.length > 0) {
    return {
      reason: 'conflict',
      detail: `Conflict markers remain in ${someOf(audit.unresolved, 20)}`,
      repairable: true,
    };
  }
  if (audit.changes.length === 0 && !claimsDone) {
    return { reason: 'no-change', detail: message || 'The agent changed nothing and said nothing.', repairable: false };
  }
  return undefined;
}

function checkObjection({ validation, requiredRoles, reviews }: Findings): Objection | undefined {
  const against = reviews.filter(({ role, ok }) => !ok && requiredRoles.includes(role));
  const complaints = against.map(describeReview);
  if (validation.passed === false) {
    return {
      reason: 'validation',
      detail: [describeValidation(validation), ...complaints].join('\n\n'),
      repairable: true,
    };
  }
  if (against.length > 0) {
    // A reviewer that crashed or gave no verdict leaves nothing to repair.
    return {
      reason: 'review',
      detail: complaints.join('\n\n'),
      repairable: against.some(({ verdict }) => verdict !== null),
    };
  }
  if (requiredRoles.length === 0) {
    const detail = 'No required reviewer applies to these paths. Give one required role no `when`.';
    return { reason: 'review', detail, repairable: false };
  }
  const absent = requiredRoles.filter((required) => !reviews.some(({ role }) => role === required));
  return absent.length > 0
    ? { reason: 'review', detail: `No review by ${someOf(absent)}`, repairable: false }
    : undefined;
}

const describeReview = ({ role, agent, verdict, summary, findings }: Review): string =>
  [
    `${role} (${agent}): ${verdict ?? 'no verdict'}. ${summary}`.trim(),
    ...findings.map(({ severity, title, body }) => `- ${severity}: ${title}${body ? `: ${body}` : ''}`),
  ].join('\n');
