import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { Redis } from 'ioredis';
import { keysOf } from '#shared/redis/keys';
import { APPROVE, WRITE_A_FILE, createProject, someTasks } from '../support/project.ts';
import { startRedis } from '../support/redis.ts';
import { CLIS, createRealProject, diligent, only } from './real-project.ts';

const SERIAL = { concurrency: 1, lane_autotune_k: 1.1, roles: { reviewer: { effort: 'high' } } };

test.for(CLIS)("apply changes the effort in %s's requests, and the cooldown holds", async (agent) => {
  // However loaded the machine is, a review takes longer than all that came since the last one.
  let since = 0;
  const project = await createRealProject(
    async (request) => {
      if (request.wantsVerdict) {
        await sleep(1.2 * (Date.now() - since));
        since = Date.now();
      }
      return diligent(request);
    },
    { tasks: someTasks(3), config: { ...SERIAL, ...only(agent), lane_autotune: 'apply' } },
  );
  since = Date.now();
  const report = await project.json('run');
  expect(report.decision).toBe('drained');
  const reviews = project.requests.filter(({ wantsVerdict }) => wantsVerdict);
  expect(reviews.map(({ effort }) => effort)).toEqual(['high', 'medium', 'medium']);
  const recommendation = { role: 'reviewer', agent, direction: 'accelerate' };
  expect(report.lane_autotune_recommendations).toEqual([recommendation]);
  // It was slow in all three cycles.
  expect(report.lane_autotune_moves).toEqual([{ ...recommendation, from: 'high', to: 'medium' }]);
  expect(report.lane_stats.reviewer.runs).toHaveLength(3);
});

test.for(['off', 'recommend'])('with %s, no lane is changed', async (mode) => {
  const server = await startRedis();
  onTestFinished(() => server.stop());
  const note = 'echo "$SLUICE_ROLE $SLUICE_EFFORT" >> "$SHARED/efforts"';
  const project = createProject({
    tasks: someTasks(2),
    config: { ...SERIAL, redis_url: server.url, project: 'tuned', ...(mode !== 'off' && { lane_autotune: mode }) },
    implementer: `${note}; ${WRITE_A_FILE}`,
    reviewer: `${note}; sleep 1; ${APPROVE}`,
  });
  const report = await project.json('run');
  expect(project.readShared('efforts')).toBe('implementer \nreviewer high\n'.repeat(2));

  const redis = new Redis(server.url);
  onTestFinished(() => redis.disconnect());
  const ledger = JSON.stringify(await redis.hgetall(keysOf('tuned').ledger));
  expect(ledger).toContain('spend');
  expect(ledger.includes('autotune')).toBe(mode !== 'off');
  if (mode === 'off') expect(Object.keys(report).filter((key) => key.startsWith('lane_'))).toEqual([]);
  else
    expect(report).toMatchObject({
      lane_autotune_moves: [],
      lane_autotune_recommendations: expect.arrayContaining([expect.objectContaining({ direction: 'accelerate' })]),
    });
});
