import type { LedgerEvent } from '#shared/ledger/events';
import type { StoredLedger } from '#shared/ledger/read';
import { reduce } from '#shared/ledger/reduce';
import { type Change, type Ledger, type Run, applyChange, openJobs } from '#shared/ledger/state';
import type { RunSpec } from '#shared/protocol/run-spec';
import { RedisClock } from '#shared/redis/clock';
import { OFFERED, SPENT } from '#shared/redis/job-leases';
import type { Store } from '#shared/redis/store';
import { Turns } from '#shared/waiting';
import type { Outline } from '../plan/outline.ts';
import type { ProducerLease } from './producer-lease.ts';
import { type LedgerWrite, type WriteResult, writeLedger } from './write-ledger.ts';

export type LedgerListener = (event: LedgerEvent, change: Change) => void;

/** The producer's ledger: it folds events in memory, and writes what changed. */
export class LedgerKeeper {
  readonly ledger: Ledger;
  readonly clock = new RedisClock();
  /** The last stream entry that has been folded. */
  position: string;
  /** When this producer last found that it had itself been cut off. */
  lastLapseAt = -Infinity;
  readonly #store: Store;
  readonly #lease: ProducerLease;
  readonly #listeners: LedgerListener[] = [];
  readonly #turns = new Turns();
  readonly #changedTasks = new Set<string>();
  #published: { spec?: RunSpec; outline?: Outline } = {};
  /** What Redis holds. */
  #stored: { revision: number; position: string; run?: Run; tokens: Set<string>; live?: string; outline?: Outline };
  #wake = false;

  constructor(store: Store, lease: ProducerLease, { ledger, position, revision }: StoredLedger) {
    this.ledger = ledger;
    this.position = position;
    this.#store = store;
    this.#lease = lease;
    this.#stored = { revision, position, run: ledger.run, tokens: new Set(openJobs(ledger).map(({ token }) => token)) };
    this.clock.set(lease.epoch);
  }

  get run(): Run {
    if (!this.ledger.run) throw new Error('No run has started');
    return this.ledger.run;
  }

  listen(listener: LedgerListener): void {
    this.#listeners.push(listener);
  }

  /** False if the event changed nothing. */
  fold(event: LedgerEvent): boolean {
    const change = reduce(this.ledger, event);
    if (!change.run && !change.tasks) return false;
    applyChange(this.ledger, change);
    for (const { task } of change.tasks ?? []) this.#changedTasks.add(task.id);
    // A worker may have to drop that task's cycle.
    if (event.type === 'skip') this.#wake = true;
    for (const listener of this.#listeners) listener(event, change);
    return true;
  }

  /** Goes out with the next write. */
  publish(news: { spec?: RunSpec; outline?: Outline }): void {
    this.#published = { ...this.#published, ...news };
  }

  /** Writes what changed and renews the lease. If Redis has lost anything, all is written again from memory. */
  flush(): Promise<WriteResult> {
    return this.#turns.take(async () => {
      const first = await this.#write(false);
      const result = first.diverged ? await this.#write(true) : first;
      this.clock.set(result.now);
      if (first.lapsed || first.diverged) this.lastLapseAt = result.now;
      return result;
    });
  }

  async #write(whole: boolean): Promise<WriteResult> {
    const { ledger, position } = this;
    const { run } = ledger;
    const { spec, outline } = this.#published;
    const stored = this.#stored;
    const ids = whole ? [...ledger.tasks.keys()] : [...this.#changedTasks];
    const jobs = openJobs(ledger);
    const tokens = new Set(jobs.map(({ token }) => token));
    const live = spec && (run?.endedAt !== undefined ? 'ended' : run?.ending ? 'closed' : spec.id);
    const isNews =
      whole ||
      ids.length > 0 ||
      run !== stored.run ||
      position !== stored.position ||
      live !== stored.live ||
      outline !== stored.outline;

    const write: LedgerWrite = {
      revision: whole ? undefined : stored.revision,
      nextRevision: stored.revision + (isNews ? 1 : 0),
      position,
      run: run ? JSON.stringify(run) : '',
      records: ids.map((id) => [id, JSON.stringify(ledger.tasks.get(id))]),
      opened: jobs
        .filter(({ token }) => whole || !stored.tokens.has(token))
        .map(({ token, worker }) => [worker ? SPENT : OFFERED, token]),
      closed: [...stored.tokens].filter((token) => !tokens.has(token)),
      outline: outline && (whole || outline !== stored.outline) ? JSON.stringify(outline) : undefined,
    };
    if (spec && (whole || live !== stored.live))
      write.live = live === 'ended' || live === 'closed' ? live : { id: spec.id, spec: JSON.stringify(spec) };
    const wake = this.#wake;
    this.#wake = false;
    this.#changedTasks.clear();
    try {
      const result = await writeLedger(this.#store, this.#lease, { ...write, wake });
      this.#stored = { revision: write.nextRevision, position, run, tokens, live, outline };
      return result;
    } catch (error) {
      for (const id of ids) this.#changedTasks.add(id);
      throw error;
    }
  }
}
