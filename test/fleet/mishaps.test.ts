import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { SLUICE, WRITE_A_FILE, createProject, documentOf, someTasks, taskIn, waitFor } from '../support/project.ts';
import { textFilesOn } from './fleet.ts';

const canMount = spawnSync('unshare', ['-Urm', 'mount', '-t', 'tmpfs', 'none', '/tmp']).status === 0;

test.skipIf(!canMount)('a disk that fills up ends the run with a message, and loses no work', async () => {
  const project = createProject({
    config: { min_free_disk_mb: 0 },
    implementer: `[ -e "$SHARED/full" ] && echo rest > rest.txt && exit
      echo half > half.txt; touch "$SHARED/full"; cat /dev/zero > "$DISK/filler"; true`,
  });
  const disk = join(project.scratch, 'disk');
  mkdirSync(disk);
  const script = `mount -t tmpfs -o size=8m none "$DISK"
    "$@" run > "$SHARED/first" 2>&1; echo "exit $?" >> "$SHARED/first"
    rm "$DISK/filler"; "$@" run`;
  await execa('unshare', ['-Urm', 'sh', '-c', script, 'sh', process.execPath, SLUICE], {
    cwd: project.root,
    env: { ...project.env, DISK: disk, SLUICE_HOME: disk },
    extendEnv: false,
    reject: false,
  });
  const first = project.readShared('first');
  expect(first).toMatch(/no space left[^]*exit [12]/i);
  expect(first).not.toMatch(/^\s+at /m);
  expect(project.landed()).toEqual(['t1']);
  expect(textFilesOn(project)).toEqual(['half.txt', 'rest.txt']);
});

test('a worker takes no task while space is low, and build output does not outlive its task', async () => {
  const project = createProject({
    tasks: someTasks(4),
    files: { '.gitignore': 'build/\n' },
    config: { concurrency: 1 },
    implementer: `[ ! -e build ] || exit 1; mkdir build; echo > build/out; echo $PWD >> "$SHARED/slots"; ${WRITE_A_FILE}`,
  });
  const refused = await project.sluice('run', '--min-free-disk-mb', '999999999');
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('MB free, and min_free_disk_mb is') });
  expect(project.lanes()).toEqual([]);
  expect(await project.json('run')).toMatchObject({ decision: 'drained' });
  expect(new Set(project.readShared('slots').trim().split('\n')).size).toBeLessThanOrEqual(2);
});

test("Sluice's commits run no hooks, wherever core.hooksPath points", async () => {
  const project = createProject({ files: { '.gitignore': '.hooks/\n' } });
  mkdirSync(join(project.root, '.hooks'));
  for (const hook of ['pre-commit', 'reference-transaction', 'post-checkout'])
    writeFileSync(join(project.root, '.hooks', hook), '#!/bin/sh\ntouch "$SHARED/hook"; exit 1', { mode: 0o755 });
  project.git('config', 'core.hooksPath', join(project.root, '.hooks'));
  expect(await project.json('run')).toMatchObject({ decision: 'drained' });
  expect(project.has('hook')).toBe(false);
});

test('slots that were deleted or have a stale index.lock are made good, on a detached HEAD too', async () => {
  const project = createProject({ tasks: someTasks(4), config: { max_iterations: 1 } });
  project.git('switch', '--quiet', '--detach');
  const slots = () => project.folder('slots');
  const mishaps = [
    () => {},
    () => {
      for (const folder of [`${slots()}/0/control`, `${slots()}/0/git`, `${project.root}/.git`])
        writeFileSync(join(folder, 'index.lock'), '');
    },
    () => rmSync(join(slots(), '0/tree'), { recursive: true }),
    () => rmSync(slots(), { recursive: true }),
  ];
  for (const mishap of mishaps) {
    mishap();
    expect(await project.json('run')).toMatchObject({ decision: 'limit-reached', branch: 'sluice/detached' });
  }
  expect(project.landed('sluice/detached')).toEqual(['t1', 't2', 't3', 't4']);
});

test('a slot that is deleted under its agent defers that task, and the run goes on', async () => {
  const project = createProject({
    tasks: someTasks(2),
    config: { concurrency: 1 },
    implementer: `${WRITE_A_FILE}; [ $SLUICE_TASK_ID = t2 ] || rm -rf "$(dirname "$PWD")"`,
  });
  const report = await project.json('run');
  expect(report).toMatchObject({ decision: 'partial', completed_task_ids: ['t2'] });
  expect(taskIn(report, 't1')).toMatchObject({ reason: 'recovery' });
});

type Project = ReturnType<typeof createProject>;
const elsewhere = (project: Project) => join(project.scratch, 'elsewhere');
const meddlings = {
  'checked out': {
    meddle: (project: Project) => project.git('worktree', 'add', '--quiet', elsewhere(project), 'sluice/main'),
    message: 'sluice/main is checked out in',
    mend: async (project: Project) => project.git('worktree', 'remove', elsewhere(project)),
  },
  'committed to': {
    meddle(project: Project) {
      project.git('switch', '--quiet', 'sluice/main');
      project.commit({ 'mine.txt': '' });
      project.git('switch', '--quiet', 'main');
    },
    message: '`sluice ship`',
    mend: (project: Project) => project.sluice('ship', '--yes'),
  },
};

test.each(Object.entries(meddlings))(
  'a result branch that is %s stops this run and refuses the next, with nothing lost',
  async (how, meddling) => {
    const project = createProject({
      tasks: someTasks(2),
      config: { order: 'strict' },
      implementer: `[ $SLUICE_TASK_ID = t1 ] || { ${waitFor('go')}; }; ${WRITE_A_FILE}`,
    });
    const run = project.start(['run', '--json']);
    await expect.poll(project.implemented).toEqual(['t1', 't2']);
    meddling.meddle(project);
    const tip = project.git('rev-parse', 'sluice/main');
    project.signal('go');
    expect(documentOf(await run)).toMatchObject({
      decision: 'blocked',
      reason: expect.stringContaining(meddling.message),
    });
    expect(await project.sluice('run')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(meddling.message),
    });
    expect(project.git('rev-parse', 'sluice/main')).toBe(tip);

    await meddling.mend(project);
    expect(await project.json('run')).toMatchObject({ decision: 'drained', completed_task_ids: ['t2'] });
    expect(textFilesOn(project)).toEqual([...(how === 'committed to' ? ['mine.txt'] : []), 't1.txt', 't2.txt']);
    expect(project.implemented()).toEqual(['t1', 't2']);
  },
);

test("a stale lock on the result branch is named, and the gated work lands once it's gone", async () => {
  const project = createProject();
  const lock = join(project.root, '.git/refs/heads/sluice/main.lock');
  project.write({ '.git/refs/heads/sluice/main.lock': '' });
  expect(await project.json('run')).toMatchObject({
    decision: 'blocked',
    reason: expect.stringContaining('main.lock'),
  });
  rmSync(lock);
  expect(await project.json('run')).toMatchObject({ decision: 'drained', completed_task_ids: ['t1'] });
  expect(project.implemented()).toEqual(['t1']);
});
