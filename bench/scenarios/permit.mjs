import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import { inArena } from '../harness/arena.mjs';
import { PACKAGE_ROOT, scratchFolder } from '../harness/folders.mjs';
import { median, repeat, row } from '../harness/report.mjs';
import { startRedis } from '../harness/workers.mjs';

const LEASE_MS = 15_000;
/** Long enough for the waiter to be asleep in Redis, as it would be behind a real agent. */
const HOLD_MS = 10;

export const permit = {
  title: 'A permit passed 300 times between two semaphores, each with its own connections to a Redis on loopback',
  async measure({ runs, scaled }) {
    const source = await loadSource();
    const { typical, slow } = await repeat(runs, () => inArena((arena) => passPermit(arena, source, scaled(300, 10))));
    return [
      row('From release to the waiter: median', typical, 'ms', { atMost: 5 }),
      row('99th percentile', slow, 'ms'),
    ];
  },
};

async function passPermit(arena, { Semaphore, openRedis }, times) {
  const url = await startRedis(arena);
  const semaphores = [];
  while (semaphores.length < 2) {
    const redis = await openRedis({ url, folder: arena.folder });
    const semaphore = new Semaphore(redis, 'bench', LEASE_MS);
    arena.cleanUps.push(redis.close, () => semaphore.close());
    semaphores.push(semaphore);
  }
  const acquire = (turn) => semaphores[turn % 2].acquire(1, AbortSignal.timeout(LEASE_MS));
  const delays = [];
  let held = await acquire(0);
  for (let turn = 1; turn <= times; turn++) {
    const granted = acquire(turn).then((next) => ({ next, at: performance.now() }));
    await sleep(HOLD_MS);
    const releasedAt = performance.now();
    const [{ next, at }] = await Promise.all([granted, held.release()]);
    if (at < releasedAt) throw new Error('The waiter got the permit while it was still held');
    delays.push(at - releasedAt);
    held = next;
  }
  await held.release();
  return { typical: median(delays), slow: delays.toSorted((a, b) => a - b)[Math.ceil(times * 0.99) - 1] };
}

/** dist/ exports nothing, and Node 20 cannot import TypeScript. */
async function loadSource() {
  const outfile = join(scratchFolder('permit'), 'semaphore.mjs');
  const contents = "export { Semaphore } from './semaphore.ts'; export { openRedis } from './connect.ts';";
  await build({
    stdin: { contents, resolveDir: join(PACKAGE_ROOT, 'libs/shared/src/redis') },
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    banner: { js: "import { createRequire as load } from 'node:module'; const require = load(import.meta.url);" },
  });
  return import(outfile);
}
