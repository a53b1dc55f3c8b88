import { expect, test } from 'vitest';
import { WRITE_A_FILE, createProject, documentOf, someTasks, taskIn, waitFor } from '../support/project.ts';

test('a default wave over 8 tasks pays for exactly 5, and the next run does the other 3', async () => {
  const project = createProject({ tasks: someTasks(8), config: { max_iterations: undefined, concurrency: 4 } });
  expect(await project.json('run')).toMatchObject({ decision: 'limit-reached', exitCode: 0, branch: 'sluice/main' });
  expect(project.implemented()).toHaveLength(5);

  const second = await project.json('run');
  expect(second).toMatchObject({ decision: 'drained', exitCode: 0, completed_task_ids: ['t6', 't7', 't8'] });
  expect(taskIn(second, 't1').state).toBe('done');
  expect(project.implemented().toSorted()).toEqual(someTasks(8).map(({ id }) => id));
  expect(project.landed().toSorted()).toEqual(someTasks(8).map(({ id }) => id));
  expect(project.git('log', '--format=%s', 'main..sluice/main').match(/Mark finished/g)).toHaveLength(1);
});

test('M=1 finishes, and never runs two agents at once', async () => {
  const alone = 'mkdir "$SHARED/busy" || touch "$SHARED/overlap"; sleep 0.05; rmdir "$SHARED/busy"';
  const project = createProject({
    tasks: someTasks(4),
    config: { roles: { implementer: {}, reviewer: {}, 'test-auditor': {} } },
    implementer: `${alone}; ${WRITE_A_FILE}`,
    reviewer: `${alone}; echo '{"verdict": "PASS"}'`,
  });
  expect(await project.json('run', '-x', '4', '-m', '1')).toMatchObject({ decision: 'drained' });
  expect(project.lanes()).toHaveLength(12);
  expect(project.has('overlap')).toBe(false);
});

test('a task starts from its dependencies, and those behind a failure say what blocks them', async () => {
  const project = createProject({
    tasks: [
      { id: 'c', title: 'C', depends_on: ['b'] },
      { id: 'b', title: 'B', depends_on: ['a'] },
      { id: 'a', title: 'A' },
    ],
    implementer: 'exit 1',
  });
  const failed = await project.json('run', '-x', '3');
  expect(failed).toMatchObject({ decision: 'blocked', exitCode: 1, deferred_task_ids: ['a'] });
  expect(taskIn(failed, 'b')).toMatchObject({ state: 'waiting', detail: 'blocked by a' });
  expect(taskIn(failed, 'c').detail).toContain('blocked by a');

  project.script({ implementer: 'seen=$(cat *.txt); echo "$seen$SLUICE_TASK_ID" > "$SLUICE_TASK_ID.txt"' });
  expect(await project.json('run', '-x', '3')).toMatchObject({ decision: 'drained' });
  expect(project.git('show', 'sluice/main:c.txt')).toBe('a\nabc');
});

test('blockers in a row stop the run, and a later run takes fresh tasks first', async () => {
  const project = createProject({ tasks: someTasks(5), config: { concurrency: 1 }, implementer: 'exit 1' });
  const report = await project.json('run');
  expect(report).toMatchObject({ decision: 'blocked', exitCode: 1, deferred_task_ids: ['t1', 't2', 't3'] });
  expect(report.reason).toContain('max_consecutive_blockers');

  project.script({});
  await project.json('run');
  expect(project.implemented().slice(3)).toEqual(['t4', 't5', 't1', 't2', 't3']);
});

test('some completed and some deferred is partial', async () => {
  const project = createProject({ tasks: someTasks(2), implementer: `[ $SLUICE_TASK_ID = t1 ] && ${WRITE_A_FILE}` });
  const report = await project.json('run');
  expect(report).toMatchObject({ decision: 'partial', reason: '1 task deferred', exitCode: 1 });
  expect(await project.json('status')).toMatchObject({ decision: 'partial', tasks: report.tasks });
});

test('the wall-clock guard cancels, and the next run resumes from the saved work', async () => {
  const project = createProject({ implementer: 'echo half > work.txt; sleep 600' });
  const report = await project.json('run', '--max-wall-clock-seconds', '8');
  expect(report).toMatchObject({ decision: 'blocked', wall_clock_exceeded: true, exitCode: 1, completed_task_ids: [] });
  expect(taskIn(report, 't1').state).toBe('ready');

  project.script({ implementer: 'echo rest >> work.txt' });
  expect(await project.json('run')).toMatchObject({ decision: 'drained' });
  expect(project.git('show', 'sluice/main:work.txt')).toBe('half\nrest');
});

test.each(['--timeout-seconds', '--task-wall-clock-seconds'])('%s defers the task and keeps its work', async (flag) => {
  const project = createProject({ implementer: 'echo half > work.txt; sleep 600' });
  expect(taskIn(await project.json('run', flag, '4'), 't1')).toMatchObject({ state: 'deferred', reason: 'timeout' });
  expect(project.git('show', 'agent/t1/cycle:work.txt')).toBe('half');
});

test('a task added to the backlog during a drain is picked up', async () => {
  const project = createProject({ implementer: `${waitFor('go')}; ${WRITE_A_FILE}` });
  const run = project.start(['run', '--json']);
  await expect.poll(project.implemented).toEqual(['t1']);
  project.write({ 'tasks.yaml': `${project.read('tasks.yaml')}  - id: late\n    title: Late\n` });
  project.signal('go');
  expect(documentOf(await run).completed_task_ids).toEqual(['t1', 'late']);
});

test('tasks whose claims overlap never run together', async () => {
  const project = createProject({
    tasks: [
      { id: 'a', title: 'A', files: ['src/**'] },
      { id: 'b', title: 'B', files: ['src/list'] },
      { id: 'c', title: 'Extend `src/list`' },
    ],
    files: { 'src/list': '' },
    implementer: 'sleep 0.1; echo $SLUICE_TASK_ID >> src/list',
  });
  await project.json('run', '-x', '3');
  expect(project.implemented()).toEqual(['a', 'b', 'c']);
  expect(project.git('show', 'sluice/main:src/list')).toBe('a\nb\nc');
});

test('--task runs only that task', async () => {
  const project = createProject({ tasks: someTasks(3) });
  expect(await project.json('run', '--task', 't2')).toMatchObject({ exitCode: 0, completed_task_ids: ['t2'] });
  expect(project.implemented()).toEqual(['t2']);
});

test.each([[[]], [['true']]])(
  'with one slot, each task builds on the one before it (validate: %j)',
  async (validate) => {
    const project = createProject({
      tasks: someTasks(4),
      config: { validate },
      implementer: 'echo $SLUICE_TASK_ID >> log',
    });
    await project.json('run', '-x', '1');
    expect(project.implemented()).toHaveLength(4);
    expect(project.git('show', 'sluice/main:log')).toBe('t1\nt2\nt3\nt4');
  },
);
