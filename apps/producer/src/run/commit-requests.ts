import { messageOf } from '#shared/errors';
import { createBundle } from '#shared/git/bundle';
import type { Clone } from '#shared/git/clone';
import type { Store } from '#shared/redis/store';
import { REFUSAL, wantSchema } from '#shared/redis/wants';

const ANSWER_KEPT_SECONDS = 60;
/** A fleet that joins all at once must not start a git process for each worker. */
const MOST_AT_ONCE = 4;

/** Answers workers' requests for commits with bundles. A request that is repeated meanwhile is answered once. */
export class CommitRequests {
  readonly #store: Store;
  readonly #clone: Clone;
  readonly #onError: (error: unknown) => void;
  readonly #waiting = new Set<string>();
  readonly #answering = new Set<string>();

  constructor(store: Store, clone: Clone, onError: (error: unknown) => void) {
    this.#store = store;
    this.#clone = clone;
    this.#onError = onError;
  }

  add(json: string): void {
    if (!this.#answering.has(json)) this.#waiting.add(json);
    void this.#answerNext();
  }

  async #answerNext(): Promise<void> {
    const [json] = this.#waiting;
    if (json === undefined || this.#answering.size >= MOST_AT_ONCE) return;
    this.#waiting.delete(json);
    this.#answering.add(json);
    await this.#answer(json).catch(this.#onError);
    this.#answering.delete(json);
    void this.#answerNext();
  }

  async #answer(json: string): Promise<void> {
    const { redis, keys } = this.#store;
    const { id, wanted, known } = wantSchema.parse(JSON.parse(json));
    const answer = await createBundle(this.#clone, wanted, known).catch((error: unknown) => REFUSAL + messageOf(error));
    await redis.client.multi().rpush(keys.bundle(id), answer).expire(keys.bundle(id), ANSWER_KEPT_SECONDS).exec();
  }
}
