import { type OpenJob, openJobs } from '#shared/ledger/state';
import { isProvablyDead } from '#shared/locks';
import { postEvent } from '#shared/redis/events';
import { readLeases } from '#shared/redis/job-leases';
import { dropPermitsOf } from '#shared/redis/semaphore';
import type { Store } from '#shared/redis/store';
import { type Fleet, forgetWorker, readFleet } from '#shared/redis/workers';
import type { LedgerKeeper } from './ledger-keeper.ts';
import type { Queues } from './queues.ts';

interface Parts {
  store: Store;
  keeper: LedgerKeeper;
  queues: Queues;
  leaseMs: number;
}

/** A dead worker's watchdog needs a moment to end its agents, and their permits stay taken for that long. */
const WATCHDOG_MS = 1000;

export const withoutTheDead = (fleet: Fleet): Fleet => ({
  ...fleet,
  workers: fleet.workers.filter((worker) => !isProvablyDead(worker.process)),
});

/** Finds the jobs that no live worker has. It says so on the stream, behind any outcome that they did post. */
export class Sweeper {
  readonly #parts: Parts;
  /** When a job was first seen fetched from its queue but not started. */
  #fetchedAt = new Map<string, number>();
  /** When a worker was first seen to be dead. */
  #diedAt = new Map<string, number>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Returns the workers that are alive. */
  async sweep(): Promise<Fleet> {
    const { store, keeper, leaseMs } = this.#parts;
    const jobs = openJobs(keeper.ledger);
    const [fleet, leases] = await Promise.all([readFleet(store), readLeases(store)]);
    const dead = fleet.workers.filter((worker) => isProvablyDead(worker.process));
    this.#diedAt = new Map(dead.map(({ id }) => [id, this.#diedAt.get(id) ?? fleet.now]));
    // When the producer was cut off too, it was Redis or the whole machine that was away.
    const wasOutage = fleet.now - keeper.lastLapseAt < 2 * leaseMs;

    const fetchedAt = new Map<string, number>();
    for (const job of jobs) {
      const isUntaken = job.worker === undefined && leases.offered.has(job.token);
      const isHeld = leases.held.has(job.token) && !this.#diedAt.has(job.worker ?? '');
      if (isUntaken ? await this.#isOnItsWay(job, fleet.now, fetchedAt) : isHeld) continue;
      await postEvent(store, { type: 'lost', token: job.token, taskId: job.taskId, died: !isUntaken && !wasOutage });
    }
    this.#fetchedAt = fetchedAt;
    for (const { id, semaphoreOwner } of dead) {
      if (fleet.now - (this.#diedAt.get(id) ?? 0) < WATCHDOG_MS) continue;
      await Promise.all([
        forgetWorker(store, id),
        dropPermitsOf(store.redis.client, store.keys.permits, semaphoreOwner),
      ]);
    }
    return { ...fleet, workers: fleet.workers.filter(({ id }) => !this.#diedAt.has(id)) };
  }

  async #isOnItsWay(job: OpenJob, now: number, fetchedAt: Map<string, number>): Promise<boolean> {
    const state = await this.#parts.queues.stateOf(job);
    if (state !== 'active') return state === 'waiting';
    const since = this.#fetchedAt.get(job.token) ?? now;
    fetchedAt.set(job.token, since);
    return now - since < this.#parts.leaseMs;
  }
}
