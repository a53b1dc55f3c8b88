import { expect, onTestFinished, test } from 'vitest';
import { openRedis } from '#shared/redis/connect';
import { createProject, someTasks, taskIn } from '../../support/project.ts';
import { startRedis } from '../../support/redis.ts';
import stored from './fixtures/format-1.json' with { type: 'json' };

// The fixture is what a release wrote. It must never be made again to fit a change.
async function projectWithLedger(header = {}) {
  const server = await startRedis();
  const redis = await openRedis({ url: server.url, folder: '' });
  onTestFinished(async () => {
    await redis.close();
    await server.stop();
  });
  await redis.client.hset('sluice:stored:ledger', { ...stored.ledger, ...header });
  await redis.client.hset('sluice:stored:tasks', stored.tasks);
  await redis.client.set('sluice:stored:outline', stored.outline);
  return createProject({ tasks: someTasks(3), config: { project: 'stored', redis_url: server.url } });
}

test('a ledger and a result branch of format 1 open whole, and the next run goes on from them', async () => {
  const project = await projectWithLedger();
  project.git('switch', '--quiet', '-c', 'sluice/main');
  for (const message of stored.messages) project.git('commit', '--allow-empty', '-m', message);
  project.git('switch', '--quiet', 'main');

  const report = await project.json('status');
  expect(report).toMatchObject({ decision: 'partial', completed_task_ids: ['t1'] });
  expect(taskIn(report, 't2')).toMatchObject({ reason: 'no-change', detail: 'Which colour?' });
  expect(taskIn(report, 't3')).toMatchObject({ state: 'held', detail: 'skipped' });
  expect(await project.json('gate-evidence', 't1')).toMatchObject({ ready: true, validation: { passed: true } });
  await project.json('run');
  expect(project.implemented()).toEqual(['t2']);
});

test('a ledger of a later format is refused', async () => {
  const project = await projectWithLedger({ format: '2' });
  expect(await project.sluice('run')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('Upgrade Sluice') });
  expect(project.lanes()).toEqual([]);
});
