import type { Redis } from 'ioredis';
import { parseRedisUrl } from './connect-url.ts';
import { checkServer, explainFailure, type ServerInfo } from './connect-check.ts';
import { Connections } from './connect-pool.ts';
import { EmbeddedRedis } from './embedded.ts';

export type RedisHandle = {
  client: Redis;
  /** One more connection, for a BullMQ Worker, a subscriber or a blocking read. `close` drops it too. */
  duplicate: () => Redis;
  /** Safe to show: it never holds the password. */
  label: string;
  embedded: boolean;
  /** Whether the server turns away a client that has no password. */
  hasPassword: boolean;
  warnings: string[];
  close: () => Promise<void>;
};

/** Connects to `url`, or else to the private Redis in `folder`. It fails fast; once it has worked, it never gives up. */
export function openRedis({ url, folder }: { url?: string | undefined; folder: string }): Promise<RedisHandle> {
  return url === undefined ? openEmbedded(folder) : openShared(url);
}

async function openShared(url: string): Promise<RedisHandle> {
  const { options, label } = parseRedisUrl(url);
  const connections = new Connections(options);
  try {
    const { client, info } = await connections.first();
    const warnings = checkServer(info, label);
    // A server with no password accepts any, so the URL alone does not tell.
    const hasPassword = Boolean(options.password) && !(await connections.admitsAnyone());
    return { ...lend(connections, client), label, embedded: false, hasPassword, warnings };
  } catch (error) {
    await connections.close();
    throw explainFailure(error, label);
  }
}

async function openEmbedded(folder: string): Promise<RedisHandle> {
  const server = new EmbeddedRedis(folder);
  const label = `unix://${server.socket}`;
  const connections = new Connections({ path: server.socket });
  try {
    const { client, info } = await reach(server, connections);
    await server.ensureKeeper(client);
    checkServer(info, label);
    // A restart that fails is tried again with the next reconnection.
    client.on('reconnecting', () => void server.ensureRunning().catch(() => {}));
    return { ...lend(connections, client), label, embedded: true, hasPassword: false, warnings: server.warnings };
  } catch (error) {
    await connections.close();
    throw explainFailure(error, label);
  }
}

/** The server that answered a moment ago may have been on its way out. */
async function reach(server: EmbeddedRedis, connections: Connections): Promise<{ client: Redis; info: ServerInfo }> {
  for (let triesLeft = 2; ; triesLeft--) {
    await server.ensureRunning();
    try {
      return await connections.first();
    } catch (error) {
      if (triesLeft === 0) throw error;
    }
  }
}

const lend = (connections: Connections, client: Redis) => ({
  client,
  duplicate: () => client.duplicate(),
  close: () => connections.close(),
});
