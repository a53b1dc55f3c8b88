import { messageOf } from '#shared/errors';
import type { Work } from '#shared/protocol/work';
import type { Conversation } from '../agents/agent.ts';
import type { Audit } from '../gate/audit.ts';
import { taskEnvironment } from '../lanes/run-lane.ts';
import { OMC_FOLDER, usesOmc } from '../omc/requirements.ts';
import { capture } from '../slots/capture.ts';
import { leftOutOf } from '../slots/rules.ts';
import { savedRef } from '../slots/saved-work.ts';
import type { Slot } from '../slots/slot.ts';
import type { Stage } from '../validation/commands.ts';
import { forgetStaleSetup } from '../validation/prepare.ts';
import { Blocked, type Cycle } from './cycle.ts';

/** Captured work, with what its implementer said about it. */
export interface Draft {
  audit: Audit;
  message: string;
  claimsDone: boolean;
}

/** One line of work on a task, in one slot, through its repairs. A cycle has several only in a team. */
export class Candidate {
  readonly slot: Slot;
  readonly stage: Stage;
  /** From 1; undefined outside a team. */
  readonly number: number | undefined;
  readonly #cycle: Cycle;
  round: number;
  /** Its implementer: the one that it was given, and then the one that last wrote. */
  agent: string | undefined;
  conversation: Conversation | undefined;
  lastSaved: Work | undefined;
  #saves = 0;

  constructor(cycle: Cycle, slot: Slot, member?: { number: number; agent: string }) {
    const { workshop, journal, signal, job } = cycle;
    this.#cycle = cycle;
    this.slot = slot;
    this.number = member?.number;
    this.agent = member?.agent;
    this.round = job.resume?.round ?? 0;
    const candidate = this.number;
    this.stage = {
      workshop,
      slot,
      signal,
      env: taskEnvironment(job.task),
      journal: (step) => journal({ ...step, candidate }),
    };
  }

  laneOrder(role: string) {
    return { role, slot: this.slot, round: this.round, candidate: this.number };
  }

  /** From now until `save`, the slot counts as holding work, also if this process dies. */
  beginWriting(): void {
    const { job, workshop } = this.#cycle;
    const ref = savedRef(job.task.id, job.token, this.number ?? 1, this.#saves++);
    const leftOut = [...leftOutOf(this.slot, workshop.rules), ...(usesOmc(workshop.spec.settings) ? [OMC_FOLDER] : [])];
    this.slot.remember({
      unsaved: { ref, base: job.base, title: job.task.title, author: workshop.spec.author, leftOut },
    });
  }

  async save(implemented: boolean): Promise<Work> {
    const { slot } = this;
    const { workshop } = this.#cycle;
    try {
      if (!slot.state.unsaved) throw new Error('it was not being written');
      this.lastSaved = await capture(slot, slot.state.unsaved, implemented);
    } catch (error) {
      const cause = await workshop.privacy.redact(messageOf(error));
      throw new Blocked({
        reason: 'recovery',
        detail: `The work could not be saved: ${cause}\nIt is untouched in ${slot.tree}`,
      });
    }
    await forgetStaleSetup(workshop, slot, this.lastSaved.commit);
    return this.lastSaved;
  }
}
