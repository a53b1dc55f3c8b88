import type { EventOf } from '#shared/ledger/events';
import { describeValidation } from '#shared/prompts/reviewer';
import type { ResultBranch } from '../branch/result-branch.ts';
import type { Plan } from '../plan/plan.ts';
import type { LedgerKeeper } from './ledger-keeper.ts';

interface Parts {
  keeper: LedgerKeeper;
  branch: ResultBranch;
  plan: Plan;
  allowRed: boolean;
}

/** Acts on the check before the start: the run goes on from a published base, or ends with no agent paid. */
export class BaseCheck {
  /** Why the run cannot start. */
  problem: string | undefined;
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** A base with nothing to check is green from the start. */
  async settleIfGreen(): Promise<void> {
    if (this.#parts.keeper.run.base === 'green') await this.#settle();
  }

  async accept(event: EventOf<'checked'>): Promise<void> {
    const { keeper, allowRed } = this.#parts;
    if (!keeper.fold(event)) return;
    this.problem = problemWithBase(event, allowRed);
    if (this.problem) keeper.fold({ type: 'cancelled', ending: { decision: 'blocked', reason: this.problem } });
    else await this.#settle();
  }

  #settle(): Promise<void> {
    const { backlog, outline } = this.#parts.plan;
    const open = outline.tasks.filter((_, index) => backlog.tasks[index]?.status.state !== 'done');
    const digests = new Set(open.map(({ digest }) => digest));
    return this.#parts.branch.settle((digest) => digests.has(digest));
  }
}

function problemWithBase({ setupPassed, validation }: EventOf<'checked'>, allowRed: boolean): string | undefined {
  const failure = describeValidation(validation);
  if (!setupPassed)
    return `\`setup\` fails before any task has run. Fix it in sluice.yaml; no agent was started. ${failure}`;
  if (validation.passed !== false || allowRed) return undefined;
  return `Validation fails before any task has run, so no work could pass. Fix that, or set allow_red_base: true; no agent was started. ${failure}`;
}
