import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startSluice } from '../contestants/sluice.mjs';

const START_LIMIT_MS = 120_000;

/** A Redis on loopback, as a fleet would share. Gives its URL. */
export async function startRedis(arena) {
  const port = await freePort();
  const argv = ['redis-server', '--bind', '127.0.0.1', '--port', String(port), '--save', ''];
  await untilItSays(arena.start(argv, { cwd: arena.folder }), 'Ready to accept connections');
  return `redis://127.0.0.1:${port}`;
}

/** Each worker has a clone and a home of its own, as on another machine. */
export async function startWorkers(arena, { count, slots, url }) {
  const workers = Array.from({ length: count }, (_, index) => {
    const cwd = join(arena.folder, `worker-${index}`);
    arena.git('clone', '--quiet', arena.root, cwd);
    const env = { SLUICE_REDIS_URL: url, SLUICE_HOME: `${cwd}-home` };
    return startSluice(arena, ['worker', '-x', String(slots)], { cwd, env });
  });
  arena.cleanUps.push(() => Promise.all(workers.map((worker) => worker.stop())));
  for (const worker of workers) await untilItSays(worker, 'Waiting for runs');
  return workers;
}

export const runOnWorkers = (arena, url) =>
  startSluice(arena, ['run', '-x', '0'], { env: { SLUICE_REDIS_URL: url } }).succeeded();

async function untilItSays(program, words) {
  for (const began = performance.now(); !program.said().includes(words); await sleep(20)) {
    if (!program.isRunning() || performance.now() - began > START_LIMIT_MS) throw program.failure('did not start');
  }
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
