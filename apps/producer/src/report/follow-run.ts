import { setTimeout as sleep } from 'node:timers/promises';
import type { Store } from '#shared/redis/store';
import { isProducerLive } from '../run/producer-lease.ts';
import { type Snapshot, readSnapshot } from './snapshot.ts';

const LOOK_MS = 500;
/** A large ledger is read less often, so that watching takes about a tenth of a core at most. */
const REST_PER_WORK = 10;

/** Snapshots of a live run, up to and including the first in which it is not live. */
export async function* followRun(store: Store, first: Snapshot): AsyncGenerator<Snapshot> {
  let snapshot = first;
  let restMs = LOOK_MS;
  while (snapshot.isLive) {
    await sleep(restMs);
    const before = process.cpuUsage();
    // A Redis that has lost its data gets it again from a live producer.
    snapshot = (await readSnapshot(store)) ?? { ...snapshot, isLive: await isProducerLive(store) };
    restMs = Math.max(LOOK_MS, (process.cpuUsage(before).user / 1000) * REST_PER_WORK);
    yield snapshot;
  }
}
