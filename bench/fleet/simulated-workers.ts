import { randomUUID } from 'node:crypto';
import { Worker } from 'bullmq';
import { type CycleJob, cycleJobSchema } from '#shared/protocol/jobs';
import type { Presence } from '#shared/protocol/presence';
import { openRedis } from '#shared/redis/connect';
import { postEvent } from '#shared/redis/events';
import { takeJob } from '#shared/redis/job-leases';
import { queueNames } from '#shared/redis/keys';
import { heartbeat } from '#shared/redis/workers';
import type { createFleet } from '../../test/fleet/fleet.ts';

const LEASE_MS = 600_000;

/** Workers that send real heartbeats and take real jobs, over one connection, but start no agent. */
export async function simulateWorkers(fleet: Awaited<ReturnType<typeof createFleet>>, count: number) {
  const store = { redis: await openRedis({ url: fleet.redis.url, folder: '' }), keys: fleet.keys };
  const { id: runId } = (await fleet.storedRun()) as { id: string };
  const presences = Array.from({ length: count }, () => presenceFor(runId));
  const jobs: CycleJob[] = [];
  const beat = (index: number) => {
    const tokens = jobs.slice(2 * index, 2 * index + 2).map(({ token }) => token);
    return heartbeat(store, { presence: presences[index], tokens, leaseMs: LEASE_MS, news: false });
  };
  const { specId } = await beat(0);
  const take = async ({ data }: { data: unknown }) => {
    const job = cycleJobSchema.parse(data);
    const worker = presences[Math.floor((jobs.push(job) - 1) / 2)].id;
    await takeJob(
      store,
      { type: 'started', token: job.token, taskId: job.task.id, worker },
      { specId, leaseMs: LEASE_MS },
    );
  };
  const options = { connection: store.redis.client, prefix: store.keys.queues, concurrency: 20 };
  const subscription = new Worker(queueNames(runId).cycles, take, options);
  for (const index of presences.keys()) await beat(index);

  return {
    beat,
    reportLane(index: number) {
      const { token, task } = jobs[index % jobs.length];
      const lane = { id: randomUUID(), role: 'implementer', agent: 'claude', worker: 'simulated', round: 0 };
      const ending = { startedAt: 0, endedAt: 1, end: 'finished', usage: { tokens: 1, costUsd: null } } as const;
      return postEvent(store, { type: 'lane', token, taskId: task.id, lane: { ...lane, ...ending } });
    },
    async [Symbol.asyncDispose]() {
      await subscription.close(true);
      await store.redis.close();
    },
  };
}

function presenceFor(runId: string): Presence {
  const times = { since: Date.now(), lastOutputAt: Date.now() };
  const activity = { taskId: 't1', phase: 'implementer', agent: 'claude', running: true, lastLine: 'x'.repeat(120) };
  return {
    id: randomUUID(),
    name: 'simulated',
    // A process of another machine, which the producer cannot look at.
    process: { host: 'elsewhere', pid: 1, started: randomUUID() },
    semaphoreOwner: randomUUID(),
    runId,
    capacity: 2,
    agents: [{ name: 'claude', account: randomUUID() }],
    halted: false,
    activities: [1, 2].map(() => ({ ...activity, ...times })),
  };
}
