// What a fleet costs its producer and its Redis. All figures are CPU time, read from Linux's /proc and from INFO.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { expect, test } from 'vitest';
import { parseInfo } from '#shared/redis/connect-check';
import { createFleet, untilSaid } from '../../test/fleet/fleet.ts';
import { documentOf, someTasks } from '../../test/support/project.ts';
import { simulateWorkers } from './simulated-workers.ts';

const TASKS = 200;
const WINDOW_SECONDS = 10;
const EVENTS = 200;

test(`${TASKS} tasks on two real workers`, async () => {
  const { project, client, worker } = await createFleet({ tasks: someTasks(TASKS), config: { lease_seconds: 15 } });
  const workers = [worker('a'), worker('b')];
  await Promise.all(workers.map((one) => untilSaid(one, 'Waiting for runs')));
  const clients = Number(parseInfo(await client.info()).connected_clients) - 1;
  const perTask = await meter(client, () => cpuMs('self', 'children'));
  expect(documentOf(await project.sluice('run', '--json', '-x', '0')).completed_task_ids).toHaveLength(TASKS);
  console.log({ perTask: await perTask(TASKS), connectionsPerIdleWorker: clients / workers.length });
});

test.each([10, 100, 1000])('%i simulated workers with two cycles each', async (count) => {
  const fleet = await createFleet({ tasks: someTasks(2 * count), config: { lease_seconds: 600 } });
  const run = fleet.project.start(['run', '-x', '0']);
  await expect.poll(fleet.storedRun).toHaveProperty('id');
  const producerMs = () => cpuMs(run.pid ?? 0, 'own');

  const joining = await meter(fleet.client, producerMs);
  await using workers = await simulateWorkers(fleet, count);
  await expect.poll(() => run.said().split(': started:').length - 1, { timeout: 600_000 }).toBe(2 * count);
  const toJoinAndFill = await joining(1);

  const idling = await meter(fleet.client, producerMs);
  await sleep(WINDOW_SECONDS * 1000);
  const perSecond = await idling(WINDOW_SECONDS);

  const beating = await meter(fleet.client, producerMs);
  for (let beats = 0; beats < 1000; beats++) await workers.beat(beats % count);
  const { redisMs, kilobytes } = await beating(1000);

  const folding = await meter(fleet.client, producerMs);
  for (let event = 0; event < EVENTS; event++) {
    await workers.reportLane(event);
    await expect.poll(() => run.said().split(': finished after').length - 1, { interval: 1 }).toBe(event + 1);
  }
  const perLoneEvent = await folding(EVENTS);
  console.log(count, { toJoinAndFill, perSecond, perHeartbeat: { redisMs, kilobytes }, perLoneEvent });
});

/** Gives a function that tells what has been spent since, divided by a count. */
async function meter(client: Redis, producerMs: () => number) {
  const read = async () => {
    const info = parseInfo(await client.info('everything'));
    const sum = (...names: string[]) => names.reduce((total, name) => total + Number(info[name]), 0);
    const calls = Object.entries(info).flatMap(([name, stats]) =>
      name.startsWith('cmdstat_') ? [Number(/^calls=(\d+)/.exec(stats ?? '')?.[1])] : [],
    );
    return {
      producerMs: producerMs(),
      redisMs: 1000 * sum('used_cpu_sys', 'used_cpu_user'),
      commands: calls.reduce((total, count) => total + count, 0),
      kilobytes: sum('total_net_input_bytes', 'total_net_output_bytes') / 1000,
      memoryKilobytes: sum('used_memory') / 1000,
    };
  };
  const before = await read();
  return async (count: number) => {
    const spent = Object.entries(await read()).map(([name, value]): [string, number] => [
      name,
      Number(((value - before[name as keyof typeof before]) / count).toPrecision(3)),
    ]);
    return Object.fromEntries(spent);
  };
}

/** `children` counts the descendants that have ended. */
function cpuMs(pid: number | 'self', whose: 'own' | 'children'): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').replace(/.*\) /, '').split(' ');
  const [user, system] = fields.slice(whose === 'own' ? 11 : 13);
  return 10 * (Number(user) + Number(system));
}
