import { setTimeout as sleep } from 'node:timers/promises';
import { wallClockGuard } from '#shared/ledger/guards';
import type { Ending } from '#shared/ledger/state';
import type { Store } from '#shared/redis/store';
import type { LedgerKeeper } from './ledger-keeper.ts';

const LOOK_MS = 250;
/** After a signal or the deadline, how long a run waits for its workers to save their work. */
const WIND_DOWN_MS = 4000;
/** It does not wait for a Redis that has left a ping unanswered for this long. */
const SILENCE_MS = 1000;
const LAST_CHANCE_MS = 500;

export const stoppedBy = (signal: AbortSignal): Ending => ({ decision: 'stopped', reason: String(signal.reason) });

/** A run waits out an outage of Redis, but not past a signal or its deadline. */
export class Patience implements Disposable {
  /** Resolves, with how the run ends, when it is to wait no longer. */
  readonly lost: Promise<Ending>;
  #keeper: LedgerKeeper | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor({ redis }: Store, signal: AbortSignal) {
    let waitedMs = 0;
    let answeredAtMs = 0;
    this.lost = new Promise((resolve) => {
      this.#timer = setInterval(() => {
        const keeper = this.#keeper;
        const ending = signal.aborted ? stoppedBy(signal) : keeper && wallClockGuard(keeper.run, keeper.clock.now());
        if (!ending) return;
        waitedMs += LOOK_MS;
        redis.client.ping().then(
          () => (answeredAtMs = waitedMs),
          () => {},
        );
        if (waitedMs >= WIND_DOWN_MS || waitedMs - answeredAtMs > SILENCE_MS) resolve(ending);
      }, LOOK_MS);
    });
  }

  watchDeadline(keeper: LedgerKeeper): void {
    this.#keeper = keeper;
  }

  /** The promise's value, or undefined if patience is lost first. */
  for<T>(promise: Promise<T>): Promise<T | undefined> {
    return Promise.race([promise, this.lost.then(() => sleep(LAST_CHANCE_MS, undefined))]);
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
  }
}
