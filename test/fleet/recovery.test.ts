import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { recordedServer } from '#shared/redis/embedded-server';
import { WRITE_A_FILE, createProject, documentOf, someTasks, waitFor } from '../support/project.ts';
import {
  HALF_THEN_REST,
  LEASE_SECONDS,
  agentsOf,
  createFleet,
  savedVersions,
  textFilesOn,
  untilSaid,
  untilShared,
} from './fleet.ts';

test('kill -9 leaves no agent, and the same command resumes with the work, the counts and the budget', async () => {
  const { project, storedRun } = await createFleet({
    tasks: someTasks(5),
    config: { max_iterations: 3, max_wall_clock_seconds: 900, order: 'strict' },
    implementer: `trap '' TERM; if [ $SLUICE_TASK_ID = t2 ]; then ${HALF_THEN_REST}; else ${WRITE_A_FILE}; fi`,
  });
  const killed = project.start(['run']);
  await untilShared(project, 'half');
  const { id, startedAt, limits } = await storedRun();
  expect(agentsOf(project)).not.toEqual([]);
  killed.kill('SIGKILL');
  await expect.poll(() => agentsOf(project)).toEqual([]);

  const report = await project.json('run');
  expect(report).toMatchObject({ decision: 'limit-reached', completed_task_ids: ['t1', 't2', 't3'] });
  expect(await storedRun()).toMatchObject({ id, startedAt, limits, completed: 3, attempts: 3 });
  expect(textFilesOn(project)).toEqual(['half.txt', 'rest.txt', 't1.txt', 't3.txt']);
});

test('a producer killed between moving the branch and recording it lands nothing twice', async () => {
  const project = createProject({ tasks: someTasks(3), config: { max_iterations: 2, order: 'strict' } });
  const bin = join(project.scratch, 'bin');
  const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  mkdirSync(bin);
  // Only the user's repository is reached without GIT_DIR.
  const killsOnCommit = `#!/bin/sh
    case "$GIT_DIR:$*" in :*update-ref*) ;; *) exec ${git} "$@";; esac
    ${git} "$@" | while read line; do [ "$line" != 'commit: ok' ] || kill -9 $PPID; echo "$line"; done`;
  writeFileSync(join(bin, 'git'), killsOnCommit, { mode: 0o755 });
  const killed = await project.start(['run'], { env: { PATH: `${bin}:${process.env.PATH}` } });
  expect(killed.signal).toBe('SIGKILL');
  expect(project.landed()).toEqual(['t1']);
  expect(await project.json('status')).toMatchObject({ completed_task_ids: [] });

  expect(await project.json('run')).toMatchObject({ decision: 'limit-reached', completed_task_ids: ['t1', 't2'] });
  expect(project.landed()).toEqual(['t1', 't2']);
  expect(project.implemented()).toEqual(['t1', 't2']);
});

test('a second live producer is refused, and a frozen one that was replaced changes nothing', async () => {
  const { project, worker } = await createFleet({
    tasks: someTasks(2),
    config: { order: 'strict' },
    implementer: `[ $SLUICE_TASK_ID = t1 ] || { ${waitFor('go')}; }; ${WRITE_A_FILE}`,
  });
  void worker('a');
  const first = project.start(['run', '-x', '0']);
  await expect.poll(project.implemented).toEqual(['t1', 't2']);
  const refused = await project.sluice('run');
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(`(process ${first.pid}) is running`) });

  first.kill('SIGSTOP');
  const second = project.start(['run', '--json', '-x', '0']);
  await untilSaid(second, 'No `validate` command');
  const tip = project.git('rev-parse', 'sluice/main');
  // Told to stop as it wakes, it would otherwise go on to publish done marks and remove the queues.
  process.kill(first.pid!, 'SIGTERM');
  first.kill('SIGCONT');
  expect(await first).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('took this run over') });
  expect(project.git('rev-parse', 'sluice/main')).toBe(tip);
  project.signal('go');
  expect(documentOf(await second)).toMatchObject({ decision: 'drained', completed_task_ids: ['t1', 't2'] });
  expect(project.implemented()).toEqual(['t1', 't2']);
});

test("a frozen worker's task, claim and permit pass on, and when it wakes it changes nothing", async () => {
  const { project, machine, worker, permits } = await createFleet({
    tasks: [
      { id: 'first', title: 'First', files: ['*.txt'] },
      { id: 'second', title: 'Second', files: ['*.txt'] },
    ],
    implementer: `echo $MACHINE > $SLUICE_TASK_ID.txt; [ $SLUICE_TASK_ID = first ] || { ${waitFor('go')}; }`,
    // It has approved by the time its worker wakes, so that worker has a whole outcome to post.
    reviewer: `[ $MACHINE = b ] || [ -e "$SHARED/frozen" ] || { touch "$SHARED/frozen"; kill -STOP $(cat "$SHARED/pid"); }
      echo '{"verdict": "approved"}'`,
  });
  const sleeper = machine('a');
  const frozen = sleeper.start(['worker']);
  writeFileSync(join(project.shared, 'pid'), String(frozen.pid));
  const run = project.start(['run', '--json', '-x', '0', '-m', '1']);
  await untilShared(project, 'frozen');
  void worker('b');
  await expect.poll(project.implemented).toEqual(['first', 'first', 'second']);
  const tip = project.git('rev-parse', 'sluice/main');

  frozen.kill('SIGCONT');
  await expect.poll(async () => (await project.json('status')).workers).toHaveLength(2);
  process.kill(frozen.pid!, 'SIGTERM');
  expect((await frozen).exitCode).toBe(0);
  expect(project.git('rev-parse', 'sluice/main')).toBe(tip);
  expect(await permits()).toEqual({ held: 1, waiting: 0 });
  project.signal('go');
  expect(documentOf(await run)).toMatchObject({ decision: 'drained' });
  expect(project.landed()).toEqual(['first', 'second']);
  expect(project.git('show', 'sluice/main:first.txt')).toBe('b');
  expect(savedVersions(sleeper, 'first.txt')).toContain('a');
});

test('a worker that cannot renew ends its agents by itself, and a wiped Redis costs no completed task', async () => {
  const { project, redis, worker, client } = await createFleet({
    tasks: someTasks(2),
    config: { order: 'strict' },
    implementer: `if [ $SLUICE_TASK_ID = t2 ]; then ${HALF_THEN_REST}; else ${WRITE_A_FILE}; fi`,
  });
  void worker('a');
  const run = project.start(['run', '--json', '-x', '0']);
  await untilShared(project, 'half');
  await redis.kill();
  await expect.poll(() => agentsOf(project)).toEqual([]);
  await redis.restart({ wipe: true });
  expect(documentOf(await run)).toMatchObject({ decision: 'drained', completed_task_ids: ['t1', 't2'] });
  expect(textFilesOn(project)).toEqual(['half.txt', 'rest.txt', 't1.txt']);

  await client.flushall();
  expect(await project.json('run')).toMatchObject({ decision: 'drained', completed_task_ids: [] });
  expect(project.implemented()).toEqual(['t1', 't2', 't2']);
});

test.each([
  ['a write that was cut short', '*3\r\n$3\r\nSET\r\n$9\r\nsluice', []],
  [
    'a damaged data file',
    'not a command\r\n*1\r\n$4\r\nPING\r\n',
    [expect.stringContaining('could not read its data')],
  ],
])('after the embedded Redis is killed, the next run starts from %s', async (_, garbage, warnings) => {
  const project = createProject({
    tasks: someTasks(2),
    config: { order: 'strict', validate: ['true'] },
    implementer: `[ $SLUICE_TASK_ID = t1 ] || { ${waitFor('go')}; }; ${WRITE_A_FILE}`,
  });
  const killed = project.start(['run']);
  await expect.poll(project.implemented).toEqual(['t1', 't2']);
  killed.kill('SIGKILL');
  await killed;
  process.kill(recordedServer(project.folder('redis'))!.pid, 'SIGKILL');
  const data = join(project.folder('redis'), 'data');
  const files = readdirSync(data, { recursive: true, encoding: 'utf8' });
  appendFileSync(join(data, files.find((name) => /(incr|appendonly)\.aof$/.test(name))!), garbage);

  await expect.poll(() => agentsOf(project)).toEqual([]);
  project.signal('go');
  expect(await project.json('run')).toMatchObject({ decision: 'drained', warnings });
  expect(project.landed()).toEqual(['t1', 't2']);
  expect(project.implemented()).toEqual(['t1', 't2', 't2']);
});

test('a laptop that wakes from sleep carries on, and no worker counts as having died', async () => {
  const { project, redis, client, keys } = await createFleet({ implementer: HALF_THEN_REST });
  const run = project.start(['run', '--json']);
  await untilShared(project, 'half');
  const everything = familyOf(run.pid!);
  redis.freeze();
  for (const pid of everything) process.kill(pid, 'SIGSTOP');
  await sleep(1.25 * LEASE_SECONDS * 1000);
  for (const pid of everything.toReversed()) process.kill(pid, 'SIGCONT');
  redis.thaw();

  expect(documentOf(await run)).toMatchObject({ decision: 'drained' });
  expect(textFilesOn(project)).toEqual(['half.txt', 'rest.txt']);
  expect(JSON.parse((await client.hget(keys.tasks, 't1'))!).deaths).toBe(0);
});

test('a Redis that is out of memory ends the run with a message, and the same command resumes', async () => {
  const { project, client } = await createFleet({ implementer: HALF_THEN_REST });
  const run = project.start(['run']);
  await untilShared(project, 'half');
  await client.config('SET', 'maxmemory', '1');
  expect(await run).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/refuses to write \(OOM/) });
  await client.config('SET', 'maxmemory', '0');
  expect(await project.json('run')).toMatchObject({ decision: 'drained' });
  expect(textFilesOn(project)).toEqual(['half.txt', 'rest.txt']);
});

/** A process and its descendants, parents first. */
function familyOf(pid: number): number[] {
  const table = execFileSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid='], { encoding: 'utf8' });
  const rows = [...table.matchAll(/(\d+) +(\d+)/g)].map(([, child, parent]) => [Number(child), Number(parent)]);
  const family = [pid];
  for (const member of family) family.push(...rows.filter(([, parent]) => parent === member).map(([child]) => child));
  return family;
}
