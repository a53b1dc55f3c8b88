import { messageOf } from '#shared/errors';
import type { EventOf } from '#shared/ledger/events';
import { wallClockGuard } from '#shared/ledger/guards';
import { gatedRecord } from '#shared/ledger/landings';
import type { LandJob } from '#shared/protocol/jobs';
import { completionsOf } from '../branch/history.ts';
import type { ResultBranch } from '../branch/result-branch.ts';
import type { LedgerKeeper } from './ledger-keeper.ts';
import type { Queues } from './queues.ts';
import { newToken } from './token.ts';

type Proposal = EventOf<'proposed'>;

interface Parts {
  keeper: LedgerKeeper;
  queues: Queues;
  branch: ResultBranch;
  /** Aborted by Ctrl-C and SIGTERM. */
  signal: AbortSignal;
  /** Has the run loop do this between two events. */
  inTurn: (step: () => void | Promise<void>) => void;
}

/** A landing starts three processes however little it carries, so work that nothing waits for gathers for this long. */
const UNHURRIED_MS = 400;

/** Sends the one land or check job, and turns a proposal into a move of the result branch. */
export class Lander {
  readonly #parts: Parts;
  /** The token of a proposal whose commits are being copied. */
  #accepted: string | undefined;
  #sentAt = 0;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** A land job that has made its proposal holds no lease, and is not lost for that. */
  isAccepted(token: string): boolean {
    return token === this.#accepted;
  }

  /** Sends all the work that is waiting, unless a landing is under way. */
  send(isAwaited: boolean): void {
    const { keeper, queues, branch } = this.#parts;
    const { run, ledger } = keeper;
    if (run.landing || run.ending) return;
    if (!isAwaited && run.base !== 'unchecked' && keeper.clock.now() - this.#sentAt < UNHURRIED_MS) return;
    const entries = [...ledger.inFlight.values()].flatMap(({ task, status }): LandJob['entries'] => {
      if (status.state !== 'gated') return [];
      const { work, taken, passed } = status.gated;
      return [{ task, token: status.token, work, taken, passed }];
    });
    if (entries.length === 0 && run.base !== 'unchecked') return;
    this.#sentAt = keeper.clock.now();
    const job = { token: newToken(run.id), tip: branch.tip };
    keeper.fold({ type: 'landing-started', token: job.token });
    queues.offer(run.base === 'unchecked' ? { kind: 'check', ...job } : { kind: 'land', ...job, entries });
  }

  /** Copies the commits in the background, so that dispatch goes on meanwhile. */
  accept(proposal: Proposal): void {
    const { keeper, branch, inTurn } = this.#parts;
    if (keeper.run.landing?.token !== proposal.token || this.isAccepted(proposal.token)) return;
    if (proposal.obstacle !== undefined) return this.#block(proposal, proposal.obstacle);
    this.#accepted = proposal.token;
    const copying = proposal.to === proposal.from ? Promise.resolve() : branch.prepare(proposal.to);
    copying.then(
      () => inTurn(() => this.#commit(proposal)),
      (error: unknown) => inTurn(() => this.#block(proposal, messageOf(error))),
    );
  }

  async #commit(proposal: Proposal): Promise<void> {
    const { keeper, branch, signal } = this.#parts;
    const { token, from, landed } = proposal;
    // Proves that this is still the producer, and that nobody has cancelled the run.
    const { open, now } = await keeper.flush();
    const isLive = open && !signal.aborted && !keeper.run.ending && !wallClockGuard(keeper.run, now);
    const isCurrent =
      keeper.run.landing?.token === token &&
      from === branch.tip &&
      landed.every((one) => gatedRecord(keeper.ledger, one));
    if (!isLive || !isCurrent) return this.#drop(proposal);
    await this.#publish(proposal).catch((error: unknown) => this.#block(proposal, messageOf(error)));
  }

  async #publish(proposal: Proposal): Promise<void> {
    const { keeper, branch } = this.#parts;
    const { token, from, to, landed, rejected } = proposal;
    try {
      if (to !== from) await branch.publish(to);
    } catch (error) {
      for (const { id, commit } of completionsOf(await branch.catchUp(error))) {
        const task = keeper.ledger.tasks.get(id)?.task;
        if (task) keeper.fold({ type: 'reconciled', task, commit });
      }
      return this.#drop(proposal);
    }
    keeper.fold({ type: 'landed', token, landed, rejected });
  }

  /** The work stays gated, for the next landing or the next run. */
  #drop({ token }: Proposal): void {
    this.#parts.keeper.fold({ type: 'interrupted', token });
  }

  #block(proposal: Proposal, reason: string): void {
    this.#parts.keeper.fold({ type: 'cancelled', ending: { decision: 'blocked', reason } });
    this.#drop(proposal);
  }
}
