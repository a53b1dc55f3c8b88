import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import type { RedisHandle } from './connect.ts';
import { type Statement, syncTickets, wakeKey } from './semaphore-script.ts';

export { dropPermitsOf, permitsInUse } from './semaphore-script.ts';

export type Permit = {
  /** Fires when the permit may be someone else's: it expired, or could not be renewed for a whole lease. */
  lost: AbortSignal;
  release(): Promise<void>;
};

type Waiting = { intent: 'wait'; grant(permit: Permit): void; refuse(reason: unknown): void };
type Held = { intent: 'hold'; lost: AbortController; expiry?: NodeJS.Timeout };

const RELEASE_WAIT_MS = 1000;
const BLOCK_SECONDS = 30;

/** This process's side of the global semaphore. Call `renew` every third of a lease. */
export class Semaphore {
  readonly owner = randomUUID();
  leaseMs: number;
  readonly #redis: RedisHandle;
  readonly #keyPrefix: string;
  readonly #tickets = new Map<string, Waiting | Held>();
  #issued = 0;
  #listener: Redis | undefined;
  #listening = false;
  #closed = false;

  constructor(redis: RedisHandle, keyPrefix: string, leaseMs: number) {
    this.#redis = redis;
    this.#keyPrefix = keyPrefix;
    this.leaseMs = leaseMs;
    redis.client.on('ready', this.#renewSoon);
  }

  /** Waits its turn, until fewer than `limit` permits are held. `signal` ends the wait, not a granted permit. */
  async acquire(limit: number, signal: AbortSignal): Promise<Permit> {
    signal.throwIfAborted();
    if (this.#closed) throw closedError();
    if (!Number.isSafeInteger(limit) || limit < 1) throw new RangeError(`Expected a limit of 1 or more, not ${limit}`);
    const name = `${this.owner}/${++this.#issued}/${limit}`;
    const giveUp = (reason: unknown) => this.#tickets.get(name)?.intent === 'wait' && this.#revoke(name, reason);
    const onAbort = () => giveUp(signal.reason);
    // Any number of waiters may share one signal.
    setMaxListeners(0, signal);
    signal.addEventListener('abort', onAbort);
    try {
      return await new Promise<Permit>((grant, refuse) => {
        this.#tickets.set(name, { intent: 'wait', grant, refuse });
        this.#sync([['wait', name]]).catch(giveUp);
      });
    } finally {
      signal.removeEventListener('abort', onAbort);
    }
  }

  /** Like any command, this waits while Redis is down. `lost` does not depend on its answer. */
  async renew(): Promise<void> {
    // Permits go first: after a wipe they must be back before our own waiters are served.
    const statements = [...this.#tickets].map(([name, { intent }]): Statement => [intent, name]);
    statements.sort(([a], [b]) => Number(a === 'wait') - Number(b === 'wait'));
    if (statements.length > 0) await this.#sync(statements);
  }

  /** Gives up every permit and place. */
  close(): void {
    this.#closed = true;
    this.#redis.client.off('ready', this.#renewSoon);
    for (const name of [...this.#tickets.keys()].reverse()) this.#revoke(name, closedError());
    this.#listener?.disconnect();
  }

  /** If this fails, the next regular renewal does the same work. */
  readonly #renewSoon = (): void => void this.renew().catch(() => {});

  async #sync(statements: Statement[]): Promise<void> {
    const leftOfLease = countDown(this.leaseMs);
    const states = await syncTickets(this.#redis.client, this.#keyPrefix, this.leaseMs, statements);
    const leftMs = leftOfLease();
    let isStale = false;
    for (const [index, [, name]] of statements.entries()) {
      if (states[index] === 'waiting') void this.#listen();
      else if (states[index] === 'gone') this.#revoke(name, expiredError());
      // An answer that took most of a lease is too old to start work on.
      else if (leftMs < this.leaseMs / 2 && this.#tickets.get(name)?.intent === 'wait') isStale = true;
      else this.#hold(name, leftMs);
    }
    if (isStale) this.#renewSoon();
  }

  #hold(name: string, leftMs: number): void {
    const ticket = this.#tickets.get(name);
    if (!ticket) return;
    const held: Held = ticket.intent === 'hold' ? ticket : { intent: 'hold', lost: new AbortController() };
    this.#tickets.set(name, held);
    // Counted from when we asked, so it fires before Redis can give the permit away.
    clearTimeout(held.expiry);
    held.expiry = setTimeout(() => this.#revoke(name, expiredError()), Math.max(leftMs, 0)).unref();
    if (ticket.intent === 'wait') ticket.grant({ lost: held.lost.signal, release: () => this.#drop(name) });
  }

  #revoke(name: string, reason: unknown): void {
    const ticket = this.#tickets.get(name);
    void this.#drop(name);
    if (ticket?.intent === 'wait') ticket.refuse(reason);
    else ticket?.lost.abort(reason);
  }

  /** Does not wait out an outage. The command is sent when Redis is back, and failing that the ticket expires. */
  async #drop(name: string): Promise<void> {
    const ticket = this.#tickets.get(name);
    if (!ticket) return;
    this.#tickets.delete(name);
    if (ticket.intent === 'hold') clearTimeout(ticket.expiry);
    const { client } = this.#redis;
    const dropped = syncTickets(client, this.#keyPrefix, this.leaseMs, [['drop', name]]).catch(() => {});
    if (client.status === 'ready') await Promise.race([dropped, sleep(RELEASE_WAIT_MS, undefined, { ref: false })]);
  }

  async #listen(): Promise<void> {
    if (this.#listening) return;
    this.#listening = true;
    try {
      while (this.#hasWaiters()) {
        this.#listener ??= this.#redis.duplicate();
        if (await this.#listener.blpop(wakeKey(this.#keyPrefix, this.owner), BLOCK_SECONDS)) this.#renewSoon();
      }
    } catch {
      // The next renewal finds any permit that was granted meanwhile, and listens again.
    } finally {
      this.#listening = false;
    }
  }

  #hasWaiters(): boolean {
    return [...this.#tickets.values()].some(({ intent }) => intent === 'wait');
  }
}

/** Takes the worse of two clocks: the steady one stops while the machine sleeps, and the other can be set back. */
function countDown(ms: number): () => number {
  const [steady, wall] = [performance.now(), Date.now()];
  return () => ms - Math.max(performance.now() - steady, Date.now() - wall);
}

const expiredError = () => new Error('The permit expired before it could be renewed');
const closedError = () => new Error('The semaphore is closed');
