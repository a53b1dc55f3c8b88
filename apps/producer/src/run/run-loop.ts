import { naturalEnding, wallClockGuard } from '#shared/ledger/guards';
import { type Ending, openJobs } from '#shared/ledger/state';
import type { PostedEvent } from '#shared/protocol/events';
import type { Store } from '#shared/redis/store';
import { type Fleet, readFleet } from '#shared/redis/workers';
import type { ResultBranch } from '../branch/result-branch.ts';
import type { BacklogWatch } from './backlog-watch.ts';
import type { BaseCheck } from './base-check.ts';
import type { Dispatcher } from './dispatcher.ts';
import type { Letter } from './inbox.ts';
import { Lander } from './lander.ts';
import type { LedgerKeeper } from './ledger-keeper.ts';
import { stoppedBy } from './patience.ts';
import type { Queues } from './queues.ts';
import { Sweeper, withoutTheDead } from './sweeper.ts';

export interface LoopParts {
  store: Store;
  keeper: LedgerKeeper;
  queues: Queues;
  branch: ResultBranch;
  dispatcher: Dispatcher;
  backlog: BacklogWatch;
  leaseMs: number;
  /** Aborted by Ctrl-C and SIGTERM. */
  signal: AbortSignal;
  baseCheck: BaseCheck;
}

const LONGEST_TICK_MS = 1000;
/** A larger fleet is read at each tick only. Reading it all for each worker that joins would be quadratic. */
const SMALL_FLEET = 50;

/** The producer's one thread of decisions: fold what has happened, decide, write, and send. */
export class RunLoop {
  fleet: Fleet = { now: 0, workers: [], pauses: [] };
  readonly #parts: LoopParts;
  readonly #lander: Lander;
  readonly #sweeper: Sweeper;
  #steps: (() => void | Promise<void>)[] = [];
  #wake = () => {};
  #cancelledAt: number | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(parts: LoopParts) {
    this.#parts = parts;
    this.#lander = new Lander({ ...parts, inTurn: (step) => this.inTurn(step) });
    this.#sweeper = new Sweeper(parts);
  }

  inTurn(step: () => void | Promise<void>): void {
    this.#steps.push(step);
    this.#wake();
  }

  deliver(letters: Letter[]): void {
    this.inTurn(async () => {
      for (const { event, position } of letters) {
        if (event) await this.#handle(event);
        this.#parts.keeper.position = position;
      }
    });
  }

  /** Resolves with how the run ends, once no job is left to wait for. */
  async drive(): Promise<Ending> {
    const { keeper, queues, leaseMs, signal } = this.#parts;
    const cancel = () => this.inTurn(() => void keeper.fold({ type: 'cancelled', ending: stoppedBy(signal) }));
    if (signal.aborted) cancel();
    signal.addEventListener('abort', cancel);
    let isTickDue = true;
    const tick = () => {
      isTickDue = true;
      this.#wake();
    };
    this.#timer = setInterval(tick, Math.min(leaseMs / 4, LONGEST_TICK_MS));
    for (;;) {
      while (this.#steps.length > 0) await this.#steps.shift()?.();
      if (isTickDue) {
        isTickDue = false;
        await this.#tick();
      }
      const ending = await this.#decide();
      if (ending) return ending;
      await keeper.flush();
      await queues.send();
      if (this.#steps.length === 0 && !isTickDue) await new Promise<void>((resolve) => (this.#wake = resolve));
    }
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  async #handle(event: PostedEvent): Promise<void> {
    const { keeper, store, baseCheck } = this.#parts;
    if (event.type === 'proposed') this.#lander.accept(event);
    else if (event.type === 'checked') await baseCheck.accept(event);
    else if (event.type === 'workers-changed') {
      if (this.fleet.workers.length < SMALL_FLEET) this.fleet = withoutTheDead(await readFleet(store));
    } else if (!(event.type === 'lost' && this.#lander.isAccepted(event.token))) keeper.fold(event);
  }

  async #tick(): Promise<void> {
    // First, so that the sweep knows of an outage and sees a Redis that has been written again.
    await this.#parts.keeper.flush();
    this.fleet = await this.#sweeper.sweep();
    await this.#readBacklogAgain();
  }

  async #decide(): Promise<Ending | undefined> {
    const { keeper, dispatcher } = this.#parts;
    const cancel = wallClockGuard(keeper.run, keeper.clock.now()) ?? this.#lastWorkerHalted();
    if (cancel) keeper.fold({ type: 'cancelled', ending: cancel });
    if (keeper.run.ending) return this.#isWoundDown() ? keeper.run.ending : undefined;

    await dispatcher.dispatch(this.#capacity());
    const ending = () => naturalEnding(keeper.ledger, keeper.run, dispatcher.anyReady);
    // A replayed branch is checked and published even if there is nothing else to do.
    if (ending() && !this.#parts.branch.isReplayed && !((await this.#readBacklogAgain()) && !ending())) return ending();
    this.#lander.send(dispatcher.awaitsLanding(this.#capacity()));
    return undefined;
  }

  /** Cancelled cycles get one lease to save their work and say so. */
  #isWoundDown(): boolean {
    const { keeper, leaseMs } = this.#parts;
    this.#cancelledAt ??= performance.now();
    const isSaving = openJobs(keeper.ledger).some(({ taskId, worker }) => taskId !== undefined && worker !== undefined);
    return !isSaving || performance.now() - this.#cancelledAt > leaseMs;
  }

  #serving() {
    return this.fleet.workers.filter(({ runId }) => runId === this.#parts.keeper.run.id);
  }

  #capacity(): number {
    return this.#serving().reduce((sum, { capacity }) => sum + capacity, 0);
  }

  #lastWorkerHalted(): Ending | undefined {
    const { keeper, dispatcher } = this.#parts;
    const halted = this.#serving().find((worker) => worker.halted);
    if (!halted?.problem || this.#capacity() > 0) return undefined;
    const states = [...keeper.ledger.inFlight.values()].map(({ status }) => status.state);
    if (states.includes('gated') || (states.length === 0 && !dispatcher.anyReady)) return undefined;
    return { decision: 'blocked', reason: halted.problem };
  }

  /** True if it has changed. */
  async #readBacklogAgain(): Promise<boolean> {
    const { keeper, dispatcher, backlog } = this.#parts;
    const news = await backlog.look(dispatcher.plan);
    if (news && 'warning' in news) keeper.fold({ type: 'warned', warning: news.warning });
    if (!news || !('plan' in news)) return false;
    dispatcher.plan = news.plan;
    keeper.publish({ outline: news.plan.outline });
    this.inTurn(() => {});
    return true;
  }
}
