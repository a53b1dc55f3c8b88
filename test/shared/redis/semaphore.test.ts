import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fc from 'fast-check';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { openRedis, type RedisHandle } from '#shared/redis/connect';
import { dropPermitsOf, permitsInUse, Semaphore } from '#shared/redis/semaphore';
import { childScript } from '../../support/child-script.ts';
import { startLocalRedis, startRedis, type TestRedis } from '../../support/redis.ts';
import { startProxy } from '../../support/tcp-proxy.ts';

const LONG_LEASE = 600_000;
const never = new AbortController().signal;

let server: TestRedis;
let redis: RedisHandle;
let prefix: string;
beforeAll(async () => {
  server = await startRedis();
  redis = await openRedis({ url: server.url, folder: '' });
});
beforeEach(() => void (prefix = `sluice:${randomUUID()}`));
afterAll(async () => {
  await redis.close();
  await server.stop();
});

function semaphoreOn(handle = redis, leaseMs = LONG_LEASE) {
  const semaphore = new Semaphore(handle, prefix, leaseMs);
  onTestFinished(() => semaphore.close());
  return semaphore;
}

async function open(url: string) {
  const handle = await openRedis({ url, folder: '' });
  onTestFinished(handle.close);
  return handle;
}

async function ownServer() {
  const local = await startLocalRedis();
  onTestFinished(local.stop);
  return { local, handle: await open(local.url) };
}

const inUse = (handle = redis) => permitsInUse(handle.client, prefix);

test('any mix of calls grants permits as a plain queue would', async () => {
  const who = fc.nat(2);
  const step = fc.oneof(
    { weight: 3, arbitrary: fc.record({ do: fc.constant('acquire'), who, limit: fc.integer({ min: 1, max: 3 }) }) },
    { weight: 2, arbitrary: fc.record({ do: fc.constant('release'), which: fc.nat() }) },
    fc.record({ do: fc.constant('abort'), which: fc.nat() }),
    fc.record({ do: fc.constant('renew'), who }),
  );
  const property = fc.asyncProperty(fc.array(step, { maxLength: 40, size: 'max' }), async (steps) => {
    prefix = `sluice:${randomUUID()}`;
    const semaphores = [0, 1, 2].map(() => semaphoreOn());
    const [held, queue] = [[], []];
    const take = (list, which) => list.splice(which % (list.length || 1), 1)[0];
    for (const each of steps) {
      if (each.do === 'acquire') {
        const ticket = { limit: each.limit, abort: new AbortController(), isGranted: false };
        ticket.permit = semaphores[each.who].acquire(each.limit, ticket.abort.signal);
        ticket.permit.then(() => (ticket.isGranted = true)).catch(() => {});
        queue.push(ticket);
      }
      if (each.do === 'release') await (await take(held, each.which)?.permit)?.release();
      if (each.do === 'abort') take(queue, each.which)?.abort.abort();
      if (each.do === 'renew') await semaphores[each.who].renew();

      while (queue.length > 0 && held.length < queue[0].limit) held.push(queue.shift());
      for (const ticket of held) expect((await ticket.permit).lost.aborted).toBe(false);
      expect(await inUse()).toEqual({ held: held.length, waiting: queue.length });
      expect(queue.filter((ticket) => ticket.isGranted)).toEqual([]);
    }
    for (const semaphore of semaphores) semaphore.close();
    expect(await inUse()).toEqual({ held: 0, waiting: 0 });
  });
  await fc.assert(property, { seed: 20, numRuns: 40 });
});

test('connections cut at random never let the limit be passed, and leak nothing', async () => {
  const proxy = await startProxy(server.url);
  const semaphores = await Promise.all([0, 1, 2].map(async () => semaphoreOn(await open(proxy.url))));
  const renewing = setInterval(() => semaphores.forEach((each) => void each.renew().catch(() => {})), 100);
  onTestFinished(() => clearInterval(renewing));
  let [running, most] = [0, 0];
  const work = fc.sample(fc.nat(11), { seed: 21, numRuns: 150 }).map(async (die, index) => {
    const permit = await semaphores[index % 3].acquire(3, never);
    most = Math.max(most, ++running);
    await redis.client.ping();
    running--;
    const released = permit.release();
    if (die === 5) proxy.cut();
    await released;
  });
  await Promise.all(work);
  expect(most).toBeGreaterThan(1);
  expect(most).toBeLessThanOrEqual(3);
  await expect.poll(inUse).toEqual({ held: 0, waiting: 0 });
});

test('an acquire that is sent twice takes one permit', async () => {
  const proxy = await startProxy(server.url);
  const semaphore = semaphoreOn(await open(proxy.url));
  proxy.loseAnswers();
  const permit = semaphore.acquire(2, never);
  await expect.poll(inUse).toEqual({ held: 1, waiting: 0 });
  proxy.cut();
  await permit;
  expect(await inUse()).toEqual({ held: 1, waiting: 0 });
});

test('an uncontended acquire and a renewal are one command each, and an idle renewal is none', async () => {
  const handle = await open(server.url);
  const semaphore = semaphoreOn(handle);
  const send = vi.spyOn(handle.client, 'sendCommand');
  const sent = () => send.mock.calls.filter(([command]) => command.name !== 'ping').length;
  await semaphore.renew();
  expect(sent()).toBe(0);
  await semaphore.acquire(2, never);
  await semaphore.acquire(2, never);
  expect(sent()).toBe(2);
  await semaphore.renew();
  expect(sent()).toBe(3);
});

test('a frozen process loses its permit and its place, and on waking does not use the turn that it missed', async () => {
  const start = await childScript(`
    import { openRedis } from '#shared/redis/connect';
    import { Semaphore } from '#shared/redis/semaphore';
    const semaphore = new Semaphore(await openRedis({ url: process.argv[2], folder: '' }), process.argv[3], 600_000);
    const { signal } = new AbortController();
    (await semaphore.acquire(2, signal)).lost.onabort = () => console.log('lost');
    semaphore.acquire(2, signal).then(() => console.log('granted'));
    semaphore.leaseMs = 1000;
    await semaphore.renew();
    console.log('freezing');
    process.kill(process.pid, 'SIGSTOP');
    semaphore.leaseMs = 600_000;
    await semaphore.renew();
    console.log('renewed');`);
  const semaphore = semaphoreOn();
  const mine = await semaphore.acquire(2, never);
  const child = start([server.url, prefix]);
  expect(await child.line()).toBe('freezing');
  await mine.release();
  const renewing = setInterval(() => void semaphore.renew(), 50);
  const [first] = await Promise.all([semaphore.acquire(2, never), semaphore.acquire(2, never)]);
  clearInterval(renewing);

  child.process.kill('SIGCONT');
  expect([await child.line(), await child.line()].sort()).toEqual(['lost', 'renewed']);
  expect(await inUse()).toEqual({ held: 2, waiting: 1 });
  await first.release();
  expect(await child.line()).toBe('granted');
});

test('a clock that is an hour ahead takes no permit', async () => {
  const permit = await semaphoreOn().acquire(1, never);
  vi.setSystemTime(Date.now() + 3_600_000);
  onTestFinished(() => void vi.useRealTimers());
  const ahead = semaphoreOn();
  const waiting = ahead.acquire(1, never);
  await ahead.renew();
  expect(await inUse()).toEqual({ held: 1, waiting: 1 });
  await permit.release();
  await waiting;
});

test("a dead process's permits pass on at once when they are dropped", async () => {
  const handle = await open(server.url);
  const dead = semaphoreOn(handle);
  await dead.acquire(1, never);
  dead.acquire(1, never).catch(() => {});
  await inUse(handle);
  await handle.close();
  const next = semaphoreOn().acquire(1, never);
  await dropPermitsOf(redis.client, prefix, dead.owner);
  await next;
  expect(await inUse()).toEqual({ held: 1, waiting: 0 });
});

test('permits and places come back after Redis is wiped', async () => {
  const { local, handle } = await ownServer();
  const semaphore = semaphoreOn(handle);
  const first = await semaphore.acquire(1, never);
  const second = semaphore.acquire(1, never);
  await inUse(handle);
  await local.restart({ wipe: true });
  await expect.poll(() => inUse(handle)).toEqual({ held: 1, waiting: 1 });
  expect(first.lost.aborted).toBe(false);
  await first.release();
  await second;
});

test('a permit that was given away after a wipe is lost', async () => {
  const semaphore = semaphoreOn();
  const permit = await semaphore.acquire(1, never);
  await redis.client.flushall();
  await semaphoreOn().acquire(1, never);
  await semaphore.renew();
  expect(permit.lost.aborted).toBe(true);
  expect(await inUse()).toEqual({ held: 1, waiting: 0 });
});

test('while Redis is down, an abort rejects, a release resolves and an unrenewed permit is lost', async () => {
  const { local, handle } = await ownServer();
  const semaphore = semaphoreOn(handle);
  const released = await semaphore.acquire(3, never);
  semaphore.leaseMs = 1000;
  const lost = once((await semaphore.acquire(3, never)).lost, 'abort');
  semaphore.leaseMs = LONG_LEASE;
  await local.kill();

  const abort = new AbortController();
  const waiting = semaphore.acquire(3, abort.signal);
  abort.abort('enough');
  await expect(waiting).rejects.toBe('enough');
  await released.release();
  await lost;
  await local.restart();
  await expect.poll(() => inUse(handle)).toEqual({ held: 0, waiting: 0 });
});
