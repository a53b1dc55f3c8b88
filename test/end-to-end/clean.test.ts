import { chmodSync, existsSync, mkdirSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { type Project, createProject, someTasks, waitFor } from '../support/project.ts';

const slotsOf = (project: Project) => readdirSync(project.folder('slots')).filter((name) => name !== 'claims');

async function startLane(script: string) {
  const project = createProject({ implementer: `${script}; touch "$SHARED/working"; ${waitFor('never')}` });
  const run = project.start(['run']);
  await expect.poll(() => project.has('working')).toBe(true);
  const kill = async () => {
    run.kill('SIGKILL');
    await run;
  };
  return { project, kill };
}

test('clean removes idle slots, trash and old logs, and the next run works', async () => {
  const project = createProject({ tasks: someTasks(3), implementer: 'echo hi; touch "$SLUICE_TASK_ID"' });
  expect(await project.json('clean')).toMatchObject({ freed_bytes: 0, exitCode: 0 });
  await project.sluice('run', '--max-iterations', '2');
  const locked = join(project.folder('slots'), '7.trash-1/module');
  mkdirSync(locked, { recursive: true });
  writeFileSync(join(locked, 'big'), 'x'.repeat(1e6));
  chmodSync(locked, 0o555);
  const [old, recent] = ['t1.log', 't2.log'].map((name) => join(project.folder('logs'), name));
  utimesSync(old, 0, 0);

  const report = await project.json('clean');
  expect(report.freed_bytes).toBeGreaterThan(1e6);
  expect(report.kept).toContainEqual({ kind: 'log', path: recent, why: expect.stringContaining('7 days') });
  expect([slotsOf(project), existsSync(old), existsSync(recent)]).toEqual([[], false, true]);
  expect((await project.sluice('clean', '--keep-days', 'a week')).exitCode).toBe(2);
  expect(await project.json('run')).toMatchObject({ decision: 'drained', completed_task_ids: ['t3'] });
});

test("clean leaves a live worker's slot, and saves a dead one's work before it removes the slot", async () => {
  const { project, kill } = await startLane('echo precious > draft.txt');
  expect((await project.sluice('clean')).stdout).toContain('a live worker holds it');
  expect(slotsOf(project)).toEqual(['0']);
  await kill();
  await project.sluice('clean');
  expect(slotsOf(project)).toEqual([]);
  const inClone = (...args: string[]) => project.git('--git-dir', project.folder('clone.git'), ...args);
  expect(inClone('show', `${inClone('for-each-ref', '--format=%(refname)', 'refs/sluice/saved')}:draft.txt`)).toBe(
    'precious',
  );
});

test('clean keeps a slot whose work cannot be saved', async () => {
  const { project, kill } = await startLane('git init -q nested; echo precious > nested/draft.txt');
  await kill();
  expect((await project.sluice('clean')).stdout).toContain('could not be saved');
  expect(existsSync(join(project.folder('slots'), '0/tree/nested/draft.txt'))).toBe(true);
});
