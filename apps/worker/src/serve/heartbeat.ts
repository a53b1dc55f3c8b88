import type { Presence } from '#shared/protocol/presence';
import type { RedisClock } from '#shared/redis/clock';
import type { Semaphore } from '#shared/redis/semaphore';
import type { Store } from '#shared/redis/store';
import { type Pulse, heartbeat } from '#shared/redis/workers';
import { Interrupted } from '../cycle/cycle.ts';

interface Parts {
  store: Store;
  clock: RedisClock;
  semaphore: Semaphore;
  presence(): Presence;
  /** Lanes have to end unless this is called again within `ms`. */
  keepAliveFor(ms: number): void;
  onPulse(pulse: Pulse): void;
  onError(error: unknown): void;
}

/** The share of a lease for which it is trusted here, so that lanes end before anyone else may start. */
const TRUSTED = 0.9;
const ACTIVITY_DELAY_MS = 1000;

/** Renews this worker's leases and permits, and aborts its jobs when it cannot. */
export class Heartbeat {
  readonly #parts: Parts;
  readonly #jobs = new Map<string, AbortController>();
  #current: Promise<void> = Promise.resolve();
  #next: Promise<void> | undefined;
  #lastNews = '';
  #trustedUntil = 0;
  #timers: { beat?: NodeJS.Timeout; lapse?: NodeJS.Timeout; soon?: NodeJS.Timeout } = {};
  #stopped = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  get leaseMs(): number {
    return this.#parts.semaphore.leaseMs;
  }

  /** Resolves after a heartbeat that was sent later than this call. */
  beat(): Promise<void> {
    return (this.#next ??= this.#current.then(() => {
      this.#next = undefined;
      return (this.#current = this.#send().catch((error: unknown) => this.#parts.onError(error)));
    }));
  }

  /** For changes that only `status` cares about. */
  beatSoon(): void {
    this.#timers.soon ??= setTimeout(() => void this.beat(), ACTIVITY_DELAY_MS);
  }

  async ensureTrusted(): Promise<void> {
    if (performance.now() > this.#trustedUntil - this.leaseMs / 3) await this.beat();
  }

  /** Renews a job's lease until disposed. The signal is aborted if the lease is lost or the run is cancelled. */
  hold(token: string): { signal: AbortSignal } & Disposable {
    const controller = new AbortController();
    this.#jobs.set(token, controller);
    return { signal: controller.signal, [Symbol.dispose]: () => void this.#jobs.delete(token) };
  }

  abortAll(why: string): void {
    for (const controller of this.#jobs.values()) controller.abort(new Interrupted(why));
  }

  stop(): void {
    this.#stopped = true;
    for (const timer of Object.values(this.#timers)) clearTimeout(timer);
  }

  async #send(): Promise<void> {
    if (this.#stopped) return;
    const { store, clock, semaphore } = this.#parts;
    const { leaseMs } = this;
    clearTimeout(this.#timers.beat);
    clearTimeout(this.#timers.soon);
    this.#timers = { ...this.#timers, soon: undefined, beat: setTimeout(() => void this.beat(), leaseMs / 3) };

    const presence = this.#parts.presence();
    const news = JSON.stringify([presence.runId, presence.capacity, presence.problem]);
    const sentAt = performance.now();
    const beat = { presence, tokens: [...this.#jobs.keys()], leaseMs, news: news !== this.#lastNews };
    const [pulse] = await Promise.all([heartbeat(store, beat), semaphore.renew()]);
    if (this.#stopped) return;
    this.#lastNews = news;
    clock.set(pulse.now);
    this.#trust(sentAt + leaseMs * TRUSTED);

    for (const token of pulse.lostTokens) this.#jobs.get(token)?.abort(new Interrupted('Its lease was lost.'));
    if (!pulse.open) this.abortAll('The run was cancelled.');
    this.#parts.onPulse(pulse);
  }

  #trust(until: number): void {
    const now = performance.now();
    const lapse = () => this.abortAll('Its lease could not be renewed.');
    // After a freeze this answer may be read before the timer fires, though the watchdog has already struck.
    if (now > this.#trustedUntil) lapse();
    this.#trustedUntil = until;
    clearTimeout(this.#timers.lapse);
    this.#timers.lapse = setTimeout(lapse, Math.max(0, until - now));
    this.#parts.keepAliveFor(Math.max(0, until - now));
  }
}
