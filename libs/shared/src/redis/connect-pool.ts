import { setTimeout as sleep } from 'node:timers/promises';
import { Redis, type RedisOptions } from 'ioredis';
import { parseInfo, type ServerInfo } from './connect-check.ts';
import { dropWhenSilent } from './connect-silence.ts';
import type { Address } from './connect-url.ts';

const FIRST_ANSWER_MS = 8000;

const persistent = {
  retryStrategy: (tries: number) => Math.min(tries * 25, 400) * (1 + Math.random() / 4),
  enableReadyCheck: true,
} satisfies RedisOptions;

const common = {
  maxRetriesPerRequest: null,
  maxLoadingRetryTime: 100,
  connectTimeout: 5000,
  disconnectTimeout: 200,
  keepAlive: 5000,
  disableClientInfo: true,
  maintNotifications: 'disabled',
} satisfies RedisOptions;

/** Every connection to one server, including those that BullMQ duplicates for itself, so that they end together. */
export class Connections {
  readonly #address: Address;
  readonly #open = new Set<Redis>();
  #closed = false;

  constructor(address: Address) {
    this.#address = address;
  }

  /** One attempt, which rejects with the real cause. The client that it gives reconnects for ever. */
  async first(): Promise<{ client: Redis; info: ServerInfo }> {
    const { client, answer } = await this.#tryOnce(this.#address, infoWhenLoaded);
    Object.assign(client.options, persistent);
    return { client, info: answer };
  }

  async admitsAnyone(): Promise<boolean> {
    try {
      const { client } = await this.#tryOnce({ ...this.#address, username: '', password: '' }, (each) => each.ping());
      client.disconnect();
      return true;
    } catch {
      return false;
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#open].map(end));
  }

  async #tryOnce<T>(address: Address, ask: (client: Redis) => Promise<T>): Promise<{ client: Redis; answer: T }> {
    const client = this.#adopt(new Redis({ ...address, ...common, retryStrategy: null, enableReadyCheck: false }));
    let timer: NodeJS.Timeout | undefined;
    // A failed command says only "Connection is closed". The cause comes as an event.
    const failure = new Promise<never>((_, reject) => {
      client.once('error', reject);
      timer = setTimeout(reject, FIRST_ANSWER_MS, new Error(`not ready within ${FIRST_ANSWER_MS / 1000} s`));
    });
    try {
      return { client, answer: await Promise.race([failure, ask(client)]) };
    } catch (error) {
      await end(client);
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  #adopt(client: Redis): Redis {
    const duplicate = client.duplicate.bind(client);
    client.duplicate = ((override) => this.#adopt(duplicate(override))) as Redis['duplicate'];
    this.#open.add(client);
    // Errors of the link are answered by reconnecting; errors of a command reject that command.
    client.on('error', () => {});
    client.on('connecting', () => (this.#closed ? client.disconnect() : this.#open.add(client)));
    client.on('end', () => client.status === 'end' && this.#open.delete(client));
    // A unix socket cannot be half open.
    if (!this.#address.path) dropWhenSilent(client);
    return client;
  }
}

async function infoWhenLoaded(client: Redis): Promise<ServerInfo> {
  for (;;) {
    const info = parseInfo(await client.info());
    if (info.loading !== '1') return info;
    await sleep(10);
  }
}

function end(client: Redis): Promise<void> {
  if (client.status === 'end') return Promise.resolve();
  return new Promise((resolve) => {
    client.once('end', resolve);
    client.disconnect();
  });
}
