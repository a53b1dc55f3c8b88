import { readLedger } from '#shared/ledger/read';
import { reduce } from '#shared/ledger/reduce';
import { type Ledger, type Run, applyChange } from '#shared/ledger/state';
import { isProvablyDead } from '#shared/locks';
import type { Store } from '#shared/redis/store';
import { type Fleet, readFleet } from '#shared/redis/workers';
import { type Outline, outlineSchema } from '../plan/outline.ts';
import { isProducerLive } from '../run/producer-lease.ts';

/** A run at one moment. Every report and view is a pure function of it. */
export interface Snapshot {
  outline: Outline;
  ledger: Ledger;
  fleet: Fleet;
  /** Whether a producer is running it. */
  isLive: boolean;
}

/** The latest run, or undefined if Redis knows of none. It includes what people have asked for since. */
export async function readSnapshot(store: Store): Promise<Snapshot | undefined> {
  const [ledger, outline, fleet, hasProducer] = await Promise.all([
    readCurrentLedger(store),
    store.redis.client.get(store.keys.outline),
    readFleet(store),
    isProducerLive(store),
  ]);
  if (!ledger.run || outline === null) return undefined;
  return {
    outline: outlineSchema.parse(JSON.parse(outline)),
    ledger,
    fleet: { ...fleet, workers: fleet.workers.filter((worker) => !isProvablyDead(worker.process)) },
    isLive: hasProducer && ledger.run.endedAt === undefined,
  };
}

export function runOf({ ledger }: Snapshot): Run {
  if (!ledger.run) throw new Error('A snapshot has a run');
  return ledger.run;
}

/** The ledger as the producer will have it once it has read the stream. */
export async function readCurrentLedger(store: Store): Promise<Ledger> {
  const { ledger, unread } = await readLedger(store);
  for (const event of unread) applyChange(ledger, reduce(ledger, event));
  return ledger;
}
