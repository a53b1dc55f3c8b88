import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { isProvablyDead, parseProcessId } from '../process-id.ts';
import { parseInfo } from './connect-check.ts';
import { stopServer } from './embedded-server.ts';
import { KEEPER_NAME, listens } from './embedded-socket.ts';

const LOOK_EVERY_MS = 500;
/** Long enough that commands in a row share one server. */
const IDLE_MS = 3000;
const COMPACT_ABOVE_BYTES = 1_000_000;

/** Ends the server once it has had no client for a while. */
export async function keep(socket: string, serverJson: string): Promise<void> {
  const server = parseProcessId(serverJson);
  if (server && isProvablyDead(server)) return;
  // The socket is missing if the server is slow to start, or if its folder has been deleted.
  for (let waited = 0; waited < IDLE_MS && !(await listens(socket)); waited += LOOK_EVERY_MS)
    await sleep(LOOK_EVERY_MS);
  const client = new Redis({ path: socket, connectionName: KEEPER_NAME, retryStrategy: null }).on('error', () => {});
  try {
    do await untilIdle(client);
    while (!(await compact(client)));
    await client.shutdown('NOSAVE');
  } catch {
    // The connection has closed, or the server cannot shut down in good order.
  } finally {
    client.disconnect();
    await stopServer(server);
  }
}

async function untilIdle(client: Redis): Promise<void> {
  let seen = '';
  for (let idleMs = 0; idleMs < IDLE_MS; await sleep(LOOK_EVERY_MS)) {
    // The count of connections shows a short command that came and went between two looks.
    const { total_connections_received: total = '' } = parseInfo(await client.info('stats'));
    idleMs = total !== seen || (await hasClients(client)) ? 0 : idleMs + LOOK_EVERY_MS;
    seen = total;
  }
}

/** Every start replays the data file, so a long one is rewritten first. Returns whether the server is still idle. */
async function compact(client: Redis): Promise<boolean> {
  const persistence = async () => parseInfo(await client.info('persistence'));
  if (Number((await persistence()).aof_current_size) > COMPACT_ABOVE_BYTES) {
    await client.bgrewriteaof().catch(() => {});
    while ((await persistence()).aof_rewrite_in_progress === '1') await sleep(50);
  }
  return !(await hasClients(client));
}

async function hasClients(client: Redis): Promise<boolean> {
  const lines = String(await client.client('LIST')).split('\n');
  return lines.some((line) => line !== '' && !line.includes(` name=${KEEPER_NAME} `));
}
