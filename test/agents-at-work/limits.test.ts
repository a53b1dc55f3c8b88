import { expect, onTestFinished, test } from 'vitest';
import { APPROVE, WRITE_A_FILE, createProject, documentOf, someTasks, taskIn, waitFor } from '../support/project.ts';
import { startRedis } from '../support/redis.ts';
import { createMixedProject } from './mixed-project.ts';

const limit = (seconds: number) => `echo '{"retry_after_seconds": ${seconds}}'; exit 75`;

test('status says who waits and until when; the wait holds no permit, and the work so far is kept', async () => {
  const project = createMixedProject(['a', 'b'], {
    tasks: someTasks(2),
    config: { write_agent: 'a', read_agent: 'b', global_concurrency: 1 },
    implementer: `${WRITE_A_FILE}; if [ -e "$SHARED/one" ]; then ${limit(3600)}; fi; touch "$SHARED/one"`,
  });
  const before = Date.now();
  const run = project.start(['run', '--json']);
  await expect.poll(() => project.landed()).toHaveLength(1);
  const waiting = project.landed()[0] === 't1' ? 't2' : 't1';
  const detail = async () => taskIn(await project.json('status'), waiting).detail;
  await expect.poll(detail).toBe('waiting for a usage limit (a)');

  const { paused_agents: paused } = await project.json('status');
  expect(paused).toMatchObject([{ agent: 'a' }]);
  expect(Date.parse(paused[0].until)).toBeGreaterThan(before + 3_599_000);
  expect(Date.parse(paused[0].until)).toBeLessThan(Date.now() + 3_601_000);
  expect((await project.sluice('status')).stdout).toContain('a is paused until');

  await project.sluice('stop', '--now');
  expect(documentOf(await run)).toMatchObject({ decision: 'stopped', deferred_task_ids: [] });
  project.script({ implementer: ':' });
  expect(await project.json('run')).toMatchObject({ decision: 'drained', completed_task_ids: [waiting] });
  expect(project.git('show', `sluice/main:${waiting}.txt`)).toBe(waiting);
});

test('a limit that one worker meets pauses the account on another, and auto hands over', async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const project = createMixedProject(['a', 'b'], {
    tasks: someTasks(6),
    config: { agent_mix: { a: 100, b: 1 }, redis_url: redis.url },
    implementer: `if [ "$AGENT" = a ]; then ${limit(3600)}; fi
      echo "$HOME" >> "$SHARED/homes"; ${waitFor('go')}; ${WRITE_A_FILE}`,
  });
  const run = project.start(['run', '-x', '1', '--json']);
  await expect.poll(() => project.has('homes')).toBe(true);
  const other = project.clone('other');
  void other.start(['worker', '-x', '1']);
  await expect.poll(() => project.readShared('homes')).toContain(other.userHome);
  project.signal('go');

  expect(documentOf(await run)).toMatchObject({ decision: 'drained', deferred_task_ids: [] });
  expect(project.played().filter(({ agent }) => agent === 'a')).toHaveLength(1);
});

test("a wait for a limit uses none of the task's time, and a reviewer's limit costs no new implementer", async () => {
  const project = createProject({
    config: { max_iterations: 1, max_attempts: 1, task_wall_clock_seconds: 8 },
    reviewer: `if mkdir "$SHARED/once"; then ${limit(8)}; fi; ${APPROVE}`,
  });
  expect(await project.json('run')).toMatchObject({ completed_task_ids: ['t1'] });
  expect(project.lanes()).toEqual(['implementer 0 t1', 'reviewer 0 t1', 'reviewer 0 t1']);
});

test('an optional role at a limit is skipped, not waited for', async () => {
  const project = createMixedProject(['a', 'b'], {
    tasks: someTasks(2),
    config: { agent_mix: { a: 1 }, roles: { reviewer: {}, style: { agent: 'b', required: false } } },
    reviewer: `if [ "$AGENT" = b ]; then ${limit(3600)}; fi; ${APPROVE}`,
  });
  expect(await project.json('run')).toMatchObject({ decision: 'drained', completed_task_ids: ['t1', 't2'] });
  const { roles } = (await project.json('gate-evidence', 't2')).conservative_gate;
  expect(roles).toMatchObject([
    { ok: true },
    { role: 'style', ok: false, summary: expect.stringContaining('Skipped') },
  ]);
});
