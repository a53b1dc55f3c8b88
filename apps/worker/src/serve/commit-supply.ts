import { randomUUID } from 'node:crypto';
import type { Redis } from 'ioredis';
import { UserError, messageOf } from '#shared/errors';
import { applyBundle, newestCommitIn } from '#shared/git/bundle';
import type { Checkout } from '#shared/git/checkout';
import type { Clone } from '#shared/git/clone';
import type { Store } from '#shared/redis/store';
import { REFUSAL, type Want } from '#shared/redis/wants';
import { Turns, unlessAborted } from '#shared/waiting';

const ASK_AGAIN_SECONDS = 3;
const COMMITS_REMEMBERED = 20;

/** Gets commits that this worker's clone lacks from the producer, as bundles through Redis. */
export class CommitSupply {
  readonly #store: Store;
  readonly #clone: Clone;
  readonly #turns = new Turns();
  #shared: string[] = [];
  #recent: string[] = [];
  #connection: Redis | undefined;

  constructor(store: Store, clone: Clone) {
    this.#store = store;
    this.#clone = clone;
  }

  /** Finds the newest of the run's ancestors that is on this machine, so that bundles start there. */
  async findCommonHistory(checkout: Checkout, lineage: readonly string[]): Promise<boolean> {
    const newest = await newestCommitIn(checkout.git, lineage);
    if (!newest) return false;
    await this.#clone.fetch(checkout.root, [newest]);
    this.#shared = [newest];
    return true;
  }

  async obtain(commits: readonly string[], signal: AbortSignal): Promise<void> {
    const fetchMissing = async () => {
      const wanted = await this.#clone.missing(commits);
      if (wanted.length > 0) await this.#apply(await this.#ask(wanted, signal));
      this.#recent = [...new Set([...commits, ...this.#recent])].slice(0, COMMITS_REMEMBERED);
    };
    await unlessAborted(signal, this.#turns.take(fetchMissing));
  }

  close(): void {
    this.#connection?.disconnect();
  }

  async #ask(wanted: string[], signal: AbortSignal): Promise<Buffer> {
    const { redis, keys } = this.#store;
    const want: Want = { id: randomUUID(), wanted, known: [...this.#shared, ...this.#recent] };
    this.#connection ??= redis.duplicate();
    // The producer may be restarting, or Redis may have lost the request.
    for (;;) {
      signal.throwIfAborted();
      await redis.client.xadd(keys.wants, 'MAXLEN', '~', 10_000, '*', 'want', JSON.stringify(want));
      const [, answer] = (await this.#connection.blpopBuffer(keys.bundle(want.id), ASK_AGAIN_SECONDS)) ?? [];
      if (answer?.toString('utf8', 0, 1) === REFUSAL) throw new UserError(answer.toString('utf8', 1));
      if (answer) return answer;
    }
  }

  async #apply(bundle: Buffer): Promise<void> {
    await applyBundle(this.#clone, bundle).catch((error: unknown) => {
      const fix = 'If this clone is shallow, run `git fetch --unshallow` in it';
      throw new UserError(`This worker cannot get the run's commits (${messageOf(error)}). ${fix}.`);
    });
  }
}
