import { say } from '../cli/output.ts';
import type { Snapshot } from '../report/snapshot.ts';
import { waitsOf } from '../report/waits.ts';
import type { LedgerListener } from '../run/ledger-keeper.ts';
import { progressLines } from './progress-lines.ts';

const LOOK_MS = 1000;

/** Tells the person at the terminal how a run is going. */
export function showProgress(snapshot: () => Snapshot): { listener: LedgerListener } & Disposable {
  let told: string[] = [];
  const timer = setInterval(() => {
    const waits = waitsOf(snapshot());
    for (const wait of waits.filter((one) => !told.includes(one))) say(wait);
    told = waits;
  }, LOOK_MS);
  return {
    listener: (event, change) => progressLines(event, change).forEach(say),
    [Symbol.dispose]: () => clearInterval(timer),
  };
}
