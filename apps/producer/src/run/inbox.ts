import { appendFileSync, mkdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { applyBundle } from '#shared/git/bundle';
import type { Clone } from '#shared/git/clone';
import { type Project, taskLogPath } from '#shared/project';
import type { PostedEvent } from '#shared/protocol/events';
import { parseEvent } from '#shared/redis/events';
import type { Store } from '#shared/redis/store';
import { printable } from '#shared/text';
import { CommitRequests } from './commit-requests.ts';

/** A stream entry. Without an event it only moves the position. */
export interface Letter {
  position: string;
  event: PostedEvent | undefined;
}

type Deliver = (letters: Letter[]) => void;

interface Parts {
  store: Store;
  clone: Clone;
  project: Project;
  onError: (error: unknown) => void;
}

const BATCH = 500;
const BLOCK_MS = 5000;
const RETRY_MS = 200;

/** Reads what workers and people send: events in order, with their commits; lane output; and requests for commits. */
export class Inbox {
  readonly #parts: Parts;
  readonly #connection: Redis;
  readonly #positions: Map<string, string>;
  readonly #requests: CommitRequests;
  #closed = false;

  constructor(parts: Parts, position: string) {
    const { redis, keys } = parts.store;
    this.#parts = parts;
    this.#connection = redis.duplicate();
    this.#requests = new CommitRequests(parts.store, parts.clone, parts.onError);
    this.#positions = new Map([
      [keys.logs, '0-0'],
      [keys.wants, '0-0'],
      [keys.events, position],
    ]);
  }

  /** Delivers all that is waiting now. */
  async catchUp(deliver: Deliver): Promise<void> {
    while (await this.#read([], deliver));
  }

  async follow(deliver: Deliver): Promise<void> {
    while (!this.#closed) {
      await this.#read(['BLOCK', BLOCK_MS], deliver).catch(async (error: unknown) => {
        if (this.#closed) return;
        this.#parts.onError(error);
        await sleep(RETRY_MS);
      });
    }
  }

  close(): void {
    this.#closed = true;
    this.#connection.disconnect();
  }

  async #read(block: [] | ['BLOCK', number], deliver: Deliver): Promise<boolean> {
    const { redis, keys } = this.#parts.store;
    const streams = [...this.#positions.keys(), ...this.#positions.values()];
    const options = ['COUNT', BATCH, ...block] as ['COUNT', number, 'BLOCK', number];
    const replies = await this.#connection.xread(...options, 'STREAMS', ...streams);
    for (const [stream, entries] of replies ?? []) {
      const [last = '0-0'] = entries.at(-1) ?? [];
      if (stream === keys.events) await this.#readEvents(entries, deliver);
      else {
        for (const [, fields] of entries) {
          if (stream === keys.logs) this.#storeLog(fields);
          else this.#requests.add(fields[1] ?? '');
        }
        await redis.client.xdel(stream, ...entries.map(([id]) => id));
      }
      this.#positions.set(stream, last);
    }
    return replies !== null;
  }

  async #readEvents(entries: [string, string[]][], deliver: Deliver): Promise<void> {
    const letters: Letter[] = [];
    for (const [position, fields] of entries) {
      const event = parseEvent(fields);
      const bundleKey = fields[3];
      // An outcome whose commits are gone is dropped, and its lease then counts as lost.
      letters.push({
        position,
        event: bundleKey === undefined || (await this.#unbundle(bundleKey)) ? event : undefined,
      });
    }
    if (!this.#closed) deliver(letters);
  }

  /** The ledger's write that closes the job deletes its bundle. */
  async #unbundle(key: string): Promise<boolean> {
    const { store, clone, onError } = this.#parts;
    const bundle = await store.redis.client.getBuffer(key);
    if (!bundle) return false;
    return applyBundle(clone, bundle).then(
      () => true,
      (error: unknown) => (onError(error), false),
    );
  }

  #storeLog([, taskId, , text = '']: string[]): void {
    const { project } = this.#parts;
    try {
      mkdirSync(project.logs, { recursive: true });
      appendFileSync(taskLogPath(project, taskId || undefined), printable(text));
    } catch (error) {
      this.#parts.onError(error);
    }
  }
}
