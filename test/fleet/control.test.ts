import { expect, test } from 'vitest';
import { WRITE_A_FILE, documentOf, someTasks, taskIn, waitFor } from '../support/project.ts';
import { startProxy } from '../support/tcp-proxy.ts';
import { HALF_THEN_REST, agentsOf, createFleet, savedVersions, textFilesOn, untilShared } from './fleet.ts';

test('pause, resume and stop work from another machine, and let the task in flight land', async () => {
  const { project, machine, storedRun } = await createFleet({
    tasks: someTasks(3),
    implementer: `${waitFor('go-$SLUICE_TASK_ID')}; ${WRITE_A_FILE}`,
  });
  const remote = machine('a');
  void remote.start(['worker', '-x', '1']);
  const run = project.start(['run', '--json', '-x', '0']);
  await expect.poll(project.implemented).toEqual(['t1']);

  expect(await remote.json('pause')).toMatchObject({ action: 'pause', exitCode: 0 });
  project.signal('go-t1');
  await expect.poll(storedRun).toMatchObject({ mode: 'paused', completed: 1, attempts: 1 });
  await remote.json('resume');
  await expect.poll(project.implemented).toEqual(['t1', 't2']);

  await remote.json('stop');
  project.signal('go-t2');
  expect(documentOf(await run)).toMatchObject({ decision: 'stopped', exitCode: 1, completed_task_ids: ['t1', 't2'] });
  expect(project.implemented()).toEqual(['t1', 't2']);
  expect(await remote.sluice('stop')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('No run is live') });
});

test.each(['live', 'dead'])(
  'stop --now with a %s producer ends remote agents, and their work comes home',
  async (state) => {
    const { project, worker, client, keys } = await createFleet({ implementer: HALF_THEN_REST });
    const remote = worker('a');
    const run = project.start(['run', '--json', '-x', '0']);
    await untilShared(project, 'half');
    if (state === 'dead') run.kill('SIGKILL');
    expect(await project.json('stop', '--now')).toMatchObject({ action: 'cancel' });
    await expect.poll(() => agentsOf(project)).toEqual([]);
    if (state === 'dead') await expect.poll(() => client.keys(keys.bundle('*_*'))).toHaveLength(1);
    else expect(taskIn(documentOf(await run), 't1').state).toBe('ready');
    remote.kill('SIGKILL');

    expect(await project.json('run')).toMatchObject({ decision: 'drained' });
    expect(textFilesOn(project)).toEqual(['half.txt', 'rest.txt']);
  },
);

test('a landing that was proposed before a cancel does not complete, and is not paid for again', async () => {
  const { project, worker, client, keys } = await createFleet({
    tasks: someTasks(2),
    implementer: `touch "$SHARED/$SLUICE_TASK_ID"; ${waitFor('t1')}; ${waitFor('t2')}; ${WRITE_A_FILE}`,
    // Only the merged tree has both files.
    config: { validate: [`if [ -e t1.txt ] && [ -e t2.txt ]; then touch "$SHARED/merged"; ${waitFor('go')}; fi`] },
  });
  void worker('a');
  const run = project.start(['run', '--json', '-x', '0']);
  await untilShared(project, 'merged');
  run.kill('SIGSTOP');
  const before = project.landed();
  project.signal('go');
  await expect
    .poll(async () => (await client.xrevrange(keys.events, '+', '-', 'COUNT', 1)).join())
    .toContain('proposed');
  await project.json('stop', '--now');
  run.kill('SIGCONT');

  expect(documentOf(await run)).toMatchObject({ decision: 'stopped', exitCode: 1, completed_task_ids: before });
  expect(project.landed()).toEqual(before);
  expect(await project.json('run')).toMatchObject({ decision: 'drained' });
  expect(project.landed()).toHaveLength(2);
  expect(project.lanes()).toHaveLength(4);
});

test.each([
  { signal: 'SIGINT', state: 'up', exitCode: 130, workerExitCode: 130 },
  { signal: 'SIGINT', state: 'down', exitCode: 130, workerExitCode: 130 },
  { signal: 'SIGTERM', state: 'frozen', exitCode: 1, workerExitCode: 0 },
] as const)('$signal saves the work and ends a run and a worker, with Redis $state', async (given) => {
  const { project, machine, redis } = await createFleet({
    tasks: someTasks(2),
    // No lease runs out within the test, so only the signal can end anything.
    config: { lease_seconds: 600, concurrency: 1 },
    implementer: 'echo half > half.txt; touch "$SHARED/$SLUICE_TASK_ID"; sleep 600',
  });
  const remote = machine('a');
  const [run, worker] = [project.start(['run', '--json']), remote.start(['worker'])];
  await Promise.all(['t1', 't2'].map((id) => untilShared(project, id)));
  if (given.state === 'down') await redis.kill();
  if (given.state === 'frozen') redis.freeze();
  for (const sluice of [run, worker]) process.kill(sluice.pid!, given.signal);

  expect(documentOf(await run)).toMatchObject({ decision: 'stopped', exitCode: given.exitCode });
  expect((await worker).exitCode).toBe(given.workerExitCode);
  expect(agentsOf(project)).toEqual([]);
  for (const place of [project, remote]) expect(savedVersions(place, 'half.txt')).toEqual(['half']);
});

test('Ctrl-C ends a run that cannot get past its start', async () => {
  const { project, client, keys } = await createFleet();
  // Its first read of the ledger gets no answer, however often it reconnects.
  const proxy = await startProxy(project.env.SLUICE_REDIS_URL, { silentAfter: `${keys.tasks}\r\n` });
  const run = project.start(['run', '--redis', proxy.url]);
  await proxy.fellSilent;
  process.kill(run.pid!, 'SIGINT');
  expect(await run).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('Ctrl-C before it began') });
  expect(await client.exists(keys.live)).toBe(0);
});
