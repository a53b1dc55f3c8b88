import { matchesAny } from '#shared/claims';
import { messageOf } from '#shared/errors';
import { roomFor } from '#shared/ledger/guards';
import { recordOf } from '#shared/ledger/records';
import type { TaskRecord } from '#shared/ledger/state';
import { type Evidence, PRECEDENCE } from '#shared/protocol/evidence';
import type { Brief } from '#shared/protocol/jobs';
import { projectCommands } from '#shared/roles';
import type { RunSettings } from '#shared/settings/schema';
import { head } from '#shared/text';
import type { ResultBranch } from '../branch/result-branch.ts';
import { type Plan, cardOf } from '../plan/plan.ts';
import { Scheduler } from '../schedule/scheduler.ts';
import type { LedgerKeeper } from './ledger-keeper.ts';
import type { Queues } from './queues.ts';
import { newToken } from './token.ts';

interface Parts {
  keeper: LedgerKeeper;
  queues: Queues;
  branch: ResultBranch;
  settings: RunSettings;
  /** The uncommitted files that a claim can bring into a cycle. */
  uncommitted: readonly string[];
}

/** With more gated tasks than this for each slot, the tip is so stale that new work on it would mostly conflict. */
const MOST_GATED_PER_SLOT = 16;

/** Hands tasks out, and only when a slot is free: so the order is decided at the last moment. */
export class Dispatcher {
  readonly #parts: Parts;
  #plan: Plan;
  #scheduler: Scheduler;

  constructor(parts: Parts, plan: Plan) {
    this.#parts = parts;
    this.#plan = plan;
    this.#scheduler = this.#schedule(plan);
    parts.keeper.listen((_, change) => {
      for (const { task } of change.tasks ?? []) this.#scheduler.update(task.id);
    });
  }

  get plan(): Plan {
    return this.#plan;
  }

  set plan(plan: Plan) {
    this.#plan = plan;
    this.#scheduler = this.#schedule(plan);
  }

  get anyReady(): boolean {
    return this.#scheduler.next() !== undefined;
  }

  /** `capacity` is the number of cycles that the fleet can run at once. */
  async dispatch(capacity: number): Promise<void> {
    const { keeper } = this.#parts;
    const flying = [...keeper.ledger.inFlight.values()];
    let free = capacity - flying.filter(({ status }) => status.state === 'cycling').length;
    for (const record of flying.filter(({ status }) => status.state === 'returned')) {
      if (free > 0 && !keeper.run.ending && keeper.run.mode !== 'paused' && (await this.#repair(record))) free -= 1;
    }
    if (flying.filter(({ status }) => status.state === 'gated').length >= MOST_GATED_PER_SLOT * capacity) free = 0;

    // Without validation a landing takes a moment, and is worth waiting for if it releases a better task.
    const landingSoon = flying.filter((record) => this.#landsAtOnce(record)).map(({ task }) => task.id);
    // With one slot it is always worth it: each task then builds on the last, and no landing conflicts or validates.
    const waitsForItsOwn = capacity === 1 && landingSoon.length > 0;
    while (roomFor(keeper.ledger, keeper.run) > 0) {
      const task = this.#scheduler.next();
      if (!task) return;
      const { brief, refusal } = this.#plan.assignmentOf(task);
      if (refusal) this.#refuse(brief, refusal);
      else if (free <= (waitsForItsOwn ? 1 : this.#scheduler.betterAfter(landingSoon))) return;
      else if (await this.#start(brief)) free -= 1;
    }
  }

  /** Whether a slot or another task may be waiting for gated work to land. */
  awaitsLanding(capacity: number): boolean {
    const flying = [...this.#parts.keeper.ledger.inFlight.values()];
    const gated = flying.filter(({ status }) => status.state === 'gated');
    const isNeeded = ({ task }: TaskRecord) =>
      task.locks.length > 0 || this.#plan.graph.byId.get(task.id)?.neededBy.length;
    return flying.length - gated.length < capacity || gated.some(isNeeded);
  }

  #schedule(plan: Plan): Scheduler {
    return new Scheduler(plan.graph, this.#parts.keeper.ledger, (task) => plan.assignmentOf(task).brief.locks);
  }

  #landsAtOnce({ status, task }: TaskRecord): boolean {
    const { branch, settings } = this.#parts;
    if (status.state !== 'gated') return false;
    // On the tip that it was built on, its tree has passed already.
    return status.gated.work.base === branch.tip || task.validate.length + projectCommands(settings).length === 0;
  }

  async #repair({ task }: TaskRecord): Promise<boolean> {
    const planned = this.#plan.graph.byId.get(task.id)?.task;
    // The task has left the backlog since, so its title has to do.
    const brief = planned ? this.#plan.assignmentOf(planned).brief : { body: '', context: '', claim: [], advice: [] };
    return this.#start({ ...brief, ...task });
  }

  /** True if it takes a slot. Work that was gated in an earlier run does not. */
  async #start(brief: Brief): Promise<boolean> {
    const { keeper, queues, branch } = this.#parts;
    const token = newToken(keeper.run.id);
    if (!keeper.fold({ type: 'dispatched', task: cardOf(brief), token }))
      throw new Error(`The ledger refused to start ${brief.id}`);
    const record = recordOf(keeper.ledger, brief.id, brief.members[0]?.digest);
    if (record?.status.state !== 'cycling') return false;

    const { tip } = branch;
    const taken = await this.#takeUncommitted(brief);
    const { limits, spend, autotune } = keeper.run;
    queues.offer({
      kind: 'cycle',
      token,
      task: { ...brief, note: record.note, history: record.history && head(record.history, 4000) },
      base: taken?.commit ?? tip,
      taken,
      resume: record.resume,
      budgetUsd: limits.costUsd > 0 ? limits.costUsd - spend.costUsd : undefined,
      efforts: autotune?.efforts,
    });
    return true;
  }

  async #takeUncommitted({ id, title, claim }: Brief) {
    const { keeper, branch, settings, uncommitted } = this.#parts;
    const paths = claim.length > 0 && uncommitted.length > 0 ? uncommitted.filter(matchesAny(claim)) : [];
    if (paths.length === 0) return undefined;
    const { takeFiles } = await import('../branch/take-files.ts');
    return takeFiles(branch, paths, title, settings).catch((error: unknown) => {
      keeper.fold({
        type: 'warned',
        warning: `${id} did not get the uncommitted files that it claims: ${messageOf(error)}.`,
      });
      return undefined;
    });
  }

  #refuse(brief: Brief, detail: string): void {
    const evidence: Evidence = {
      task_id: brief.id,
      tree: '',
      ready: false,
      conservative_gate: { required_roles: [], roles: [], objective_ok: false, precedence: PRECEDENCE },
      validation: { ran: true, passed: false, returncode: 2, command_count: 0, output: detail },
      privacy: { clean: true },
      scope: { clean: true },
      already_done: false,
      warnings: [],
    };
    if (
      !this.#parts.keeper.fold({
        type: 'refused',
        task: cardOf(brief),
        blocker: { reason: 'validation', detail, evidence },
      })
    ) {
      throw new Error(`The ledger refused to defer ${brief.id}`);
    }
  }
}
