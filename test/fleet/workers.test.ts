import { randomBytes } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MOST_BUNDLE_BYTES } from '#shared/git/bundle';
import { APPROVE, WRITE_A_FILE, documentOf, someTasks, taskIn, waitFor } from '../support/project.ts';
import { createFleet, idsOf, untilSaid, untilShared } from './fleet.ts';

test('three workers in separate clones finish a graph from an unpushed commit, within M, and leave no litter', async () => {
  const first = someTasks(6);
  const second = first.map(({ id }) => ({ id: `${id}-next`, title: 'Next', depends_on: [id] }));
  const tasks = [...first, ...second, { id: 'last', title: 'Last', depends_on: idsOf(second) }];
  const counted = (work: string) =>
    `touch "$SHARED/busy/$$"; ls "$SHARED/busy" | wc -l >> "$SHARED/counts"; ${work}; rm "$SHARED/busy/$$"`;
  const { project, client, keys, worker, permits } = await createFleet({
    tasks,
    config: { validate: ['test -e unpushed'] },
    implementer: counted(`${waitFor('go')}; [ $SLUICE_TASK_ID != last ] || { ${waitFor('end')}; }
      echo "on $MACHINE"; { echo $MACHINE; ls; } > $SLUICE_TASK_ID.txt`),
    reviewer: counted(APPROVE),
  });
  project.signal('busy/.keep');
  for (const name of ['a', 'b', 'c']) void worker(name);
  project.commit({ unpushed: '' });
  const run = project.start(['run', '--json', '-x', '0', '-m', '2']);
  await expect.poll(permits).toEqual({ held: 2, waiting: 4 });
  await expect.poll(project.implemented).toHaveLength(2);
  project.signal('go');

  await expect.poll(project.implemented).toContain('last');
  expect(await client.keys(keys.bundle('*'))).toEqual([]);
  await expect.poll(() => Promise.all([keys.logs, keys.wants].map((key) => client.xlen(key)))).toEqual([0, 0]);
  await expect.poll(() => client.xlen(keys.events)).toBe(1);
  await expect.poll(() => client.keys(`${keys.queues}:*:2*-*[0-9a-f][0-9a-f]`)).toHaveLength(1);
  project.signal('end');

  expect(documentOf(await run)).toMatchObject({ decision: 'drained', exitCode: 0 });
  expect(project.landed().toSorted()).toEqual(idsOf(tasks));
  const linesOf = (id: string) => project.git('show', `sluice/main:${id}.txt`).split('\n');
  expect(new Set(first.map(({ id }) => linesOf(id)[0]))).toEqual(new Set(['a', 'b', 'c']));
  for (const { id, depends_on } of second) expect(linesOf(id)).toContain(`${depends_on[0]}.txt`);
  expect(Math.max(...project.readShared('counts').trim().split('\n').map(Number))).toBe(2);
  expect(readFileSync(join(project.folder('logs'), 't1.log'), 'utf8')).toContain(`on ${linesOf('t1')[0]}`);

  // Whatever a run leaves of its queues, the next one removes.
  const { id } = JSON.parse((await client.hget(keys.ledger, 'run'))!);
  await project.json('run', '-x', '0');
  expect(await client.keys(`*${id}*`)).toEqual([]);
});

test('a run says what it waits for, and workers of another repository or version are refused', async () => {
  const { project, client, keys, machine, worker } = await createFleet({
    config: { agents: { script: { command: ['only-on-some-machines'] } } },
  });
  const run = project.start(['run', '-x', '0']);
  await untilSaid(run, 'Waiting for a worker');
  const unfit = worker('unfit');
  await expect.poll(run.said).toMatch(/takes no task: No agent can be the implementer.*only-on-some-machines/);
  expect(unfit.said()).toContain('Cannot serve this run');

  const stranger = machine('stranger');
  rmSync(join(stranger.root, '.git'), { recursive: true });
  stranger.git('init', '--quiet');
  stranger.commit({ other: '' });
  for (const flags of [[], ['--project', keys.project]]) {
    const { exitCode, stderr } = await stranger.sluice('worker', ...flags);
    expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringContaining('a different repository') });
  }

  const spec = JSON.parse((await client.hget(keys.live, 'spec'))!);
  await client.hset(keys.live, 'spec', JSON.stringify({ ...spec, protocol: 99 }));
  expect(await worker('old')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('it speaks protocol 99') });
});

test.each(['worker', 'producer'])(
  'a shallow %s serves with a full clone, though they name the project apart',
  async (who) => {
    const { project, machine } = await createFleet({ tasks: someTasks(2) });
    project.commit({ second: '' });
    const [shallow, full] = [machine('shallow', '--depth=1'), machine('full')];
    const [serving, producing] = who === 'worker' ? [shallow, full] : [full, shallow];
    producing.commit({ unpushed: '' });
    await untilSaid(serving.start(['worker']), 'Waiting for runs');
    expect(await producing.json('run', '-x', '0')).toMatchObject({ decision: 'drained' });
    expect(producing.landed().toSorted()).toEqual(['t1', 't2']);
  },
);

test("a worker serves a resumed run with the new settings, not the old producer's", async () => {
  const { project, worker } = await createFleet({ implementer: `${waitFor('go')}; ${WRITE_A_FILE}` });
  void worker('a');
  const killed = project.start(['run', '-x', '0']);
  await expect.poll(project.implemented).toEqual(['t1']);
  killed.kill('SIGKILL');
  await killed;
  const resumed = await project.sluice('run', '-x', '0', '--validate', 'echo stricter; false');
  expect(resumed).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('stricter') });
});

test('commits past the bundle limit are refused with the reason, and the worker serves once git has moved them', async () => {
  const { project, machine } = await createFleet();
  const remote = machine('a');
  for (const place of [project, remote]) place.git('config', '--global', 'core.compression', '0');
  writeFileSync(join(project.root, 'big'), randomBytes(MOST_BUNDLE_BYTES + 1));
  project.git('add', 'big');
  project.git('commit', '--quiet', '--message', 'Add a big file');
  const refused = remote.start(['worker']);
  const run = project.start(['run', '--json', '-x', '0']);
  await expect.poll(run.said).toMatch(/takes no task: The commits take more than 100 MB/);
  expect(project.lanes()).toEqual([]);

  refused.kill('SIGTERM');
  remote.git('fetch', '--quiet', project.root, 'main');
  void remote.start(['worker']);
  expect(taskIn(documentOf(await run), 't1').state).toBe('completed');
});

/** A worker whose Date is off by some hours. */
function skewedWorker({ project, machine }: Awaited<ReturnType<typeof createFleet>>, name: string, hours: number) {
  const preload = join(project.shared, `${name}.cjs`);
  writeFileSync(
    preload,
    `const Real = Date, now = () => Real.now() + ${hours} * 3_600_000;
    globalThis.Date = class extends Real {
      constructor(...args) { super(...(args.length > 0 ? args : [now()])); }
      static now = now;
    };`,
  );
  return machine(name).start(['worker', '-x', '1'], { env: { NODE_OPTIONS: `--require ${preload}` } });
}

test('a worker whose clock is an hour ahead steals no permit from one that is an hour behind', async () => {
  const fleet = await createFleet({
    tasks: someTasks(2),
    implementer: `touch "$SHARED/$MACHINE"; ${waitFor('go')}; ${WRITE_A_FILE}`,
  });
  const { project, client, keys } = fleet;
  void skewedWorker(fleet, 'behind', -1);
  const run = project.start(['run', '--json', '-x', '0', '-m', '1']);
  await untilShared(project, 'behind');
  void skewedWorker(fleet, 'ahead', 1);
  await expect.poll(fleet.permits).toEqual({ held: 1, waiting: 1 });
  const soonestExpiry = async () => Number((await client.zrange(keys.workerLeases, 0, 0, 'WITHSCORES'))[1]);
  const latestExpiry = Number((await client.zrange(keys.workerLeases, -1, -1, 'WITHSCORES'))[1]);
  await expect.poll(soonestExpiry).toBeGreaterThan(latestExpiry);
  expect(await fleet.permits()).toEqual({ held: 1, waiting: 1 });
  expect(project.has('ahead')).toBe(false);
  project.signal('go');
  expect(documentOf(await run)).toMatchObject({ decision: 'drained' });
});

test('workers whose clocks are an hour off keep the deadline, also without a producer', async () => {
  const fleet = await createFleet({ tasks: someTasks(2), implementer: 'sleep 600' });
  const { project, client, keys } = fleet;
  const workers = [skewedWorker(fleet, 'behind', -1), skewedWorker(fleet, 'ahead', 1)];
  await Promise.all(workers.map((worker) => untilSaid(worker, 'Waiting for runs')));
  const run = project.start(['run', '-x', '0', '--max-wall-clock-seconds', '10']);
  await expect.poll(project.implemented).toHaveLength(2);
  run.kill('SIGKILL');

  const deadline = (await fleet.storedRun()).startedAt + 10_000;
  const interruptions = async () =>
    (await client.xrange(keys.events, '-', '+')).filter(([, [, event]]) => event.includes('"interrupted"'));
  await expect.poll(interruptions).toHaveLength(2);
  for (const [id] of await interruptions()) expect(Number.parseInt(id)).toBeGreaterThan(deadline - 100);
});
