import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { WRITE_A_FILE, createProject, documentOf, someTasks, taskIn, waitFor } from '../support/project.ts';

const CHECKLIST = '# Plan\n\n- [ ] Alpha\n- [ ] Beta\n';
const APPEND = 'echo "$SLUICE_TASK_TITLE" >> log';

async function ranChecklist({ tracked = true } = {}) {
  const project = createProject({
    tasks: null,
    files: { log: '', ...(tracked && { 'plan.md': CHECKLIST }) },
    config: { tasks: 'plan.md', order: 'strict' },
    implementer: APPEND,
  });
  project.write({ 'plan.md': CHECKLIST });
  expect(await project.json('run')).toMatchObject({ decision: 'drained' });
  return project;
}

test('ship asks first, then fast-forwards, and a second ship has nothing to do', async () => {
  const project = await ranChecklist();
  const before = project.git('rev-parse', 'main');
  expect(await project.sluice('ship')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('--yes') });
  expect(project.git('rev-parse', 'main')).toBe(before);

  expect(await project.json('ship', '--yes')).toMatchObject({
    shipped: true,
    commit: project.git('rev-parse', 'sluice/main'),
  });
  expect(project.read('plan.md')).toBe(CHECKLIST.replaceAll('[ ]', '[x]'));
  expect(project.git('status', '--porcelain')).toBe('');
  expect(await project.json('ship', '--yes')).toMatchObject({ shipped: false, exitCode: 0 });
});

test('ship merges into a branch that has moved, and marks the backlog as it is now', async () => {
  const project = await ranChecklist();
  project.commit({ 'plan.md': `${CHECKLIST}- [ ] Gamma\n` });
  await project.json('ship', '--yes');
  expect(project.read('plan.md')).toBe('# Plan\n\n- [x] Alpha\n- [x] Beta\n- [ ] Gamma\n');
  expect(project.git('status', '--porcelain')).toBe('');
  await project.json('run');
  expect(project.git('show', 'sluice/main:log')).toBe('Alpha\nBeta\nGamma');
});

test.each([
  ['a conflicting commit', (project) => project.commit({ log: 'mine\n' }), /conflicts with your branch in log/],
  ['an uncommitted change', (project) => project.write({ log: 'mine\n' }), /overwrite your uncommitted changes to log/],
])('ship changes nothing in the face of %s', async (_, interfere, message) => {
  const project = await ranChecklist();
  interfere(project);
  const before = project.git('for-each-ref') + project.git('status', '--porcelain');
  expect(await project.sluice('ship', '--yes')).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
  expect(project.git('for-each-ref') + project.git('status', '--porcelain')).toBe(before);
  expect(project.read('log')).toBe('mine\n');
  expect(existsSync(join(project.root, '.git/MERGE_HEAD'))).toBe(false);
});

test("ship does not overwrite an ignored file of the user's", async () => {
  const project = createProject();
  await project.json('run');
  project.write({ '.git/info/exclude': 't1.txt\n', 't1.txt': 'mine' });
  expect((await project.sluice('ship', '--yes')).exitCode).toBe(2);
  expect(project.read('t1.txt')).toBe('mine');
});

test('an edit to the backlog during the run survives, with its comments and custom keys', async () => {
  const backlog =
    '# mine\r\ntasks:\r\n  - id: a # first\r\n    title: A\r\n    owner: me\r\n    completed: false\r\n  - id: b\r\n    title: B\r\n    completed: false\r\n';
  const added = '  - id: c\r\n    title: C\r\n    completed: false\r\n';
  const project = createProject({
    tasks: null,
    files: { 'tasks.yaml': backlog },
    implementer: `${waitFor('go')}; ${WRITE_A_FILE}`,
  });
  const run = project.start(['run', '--json', '--max-iterations', '2']);
  await expect.poll(project.implemented).toHaveLength(2);
  project.write({ 'tasks.yaml': backlog + added });
  project.signal('go');
  expect(documentOf(await run).completed_task_ids).toEqual(['a', 'b']);
  await project.json('ship', '--yes');
  expect(project.read('tasks.yaml')).toBe(backlog.replaceAll('false', 'true') + added);
});

test.each([true, false])('a task that is reopened after shipping runs again (backlog tracked: %s)', async (tracked) => {
  const project = await ranChecklist({ tracked });
  await project.json('ship', '--yes');
  expect(project.read('plan.md')).toBe(CHECKLIST.replaceAll('[ ]', '[x]'));
  project.write({ 'plan.md': CHECKLIST.replace('[ ] Alpha', '[x] Alpha') });
  expect((await project.json('run')).completed_task_ids).toEqual(['beta']);
  expect((await project.json('run')).completed_task_ids).toEqual([]);
  await project.json('ship', '--yes');
  expect(project.read('log')).toBe('Alpha\nBeta\nBeta\n');
});

test('a new backlog that reuses old ids is run', async () => {
  const project = createProject({ implementer: APPEND });
  await project.json('run');
  await project.json('ship', '--yes');
  project.commit({ 'tasks.yaml': 'tasks:\n  - id: t1\n    title: Something else\n' });
  await project.json('run');
  expect(project.git('show', 'sluice/main:log')).toBe('Task 1\nSomething else');
});

test.each([
  ['with its messages', true, ['--no-edit']],
  ['with a new message', true, ['-m', 'Squashed']],
  ['with a new message and an untracked backlog', false, ['-m', 'Squashed']],
])('work that the user squashed by hand %s, and then edited, counts as shipped', async (_, tracked, message) => {
  const project = await ranChecklist({ tracked });
  project.git('merge', '--squash', 'sluice/main');
  project.git('commit', ...message);
  project.commit({ log: 'edited\n' });
  project.write({ 'plan.md': `${project.read('plan.md')}- [ ] Gamma\n` });
  expect((await project.json('run')).completed_task_ids).toEqual(['gamma']);
  expect((await project.json('run')).completed_task_ids).toEqual([]);
  expect(project.git('show', 'sluice/main:log')).toBe('edited\nGamma');
});

test("unshipped work is replayed when the user's branch has moved, and the old tip is kept", async () => {
  const project = createProject({ tasks: someTasks(2) });
  await project.json('run', '--max-iterations', '1');
  const old = project.git('rev-parse', 'sluice/main');
  project.write({ mine: 'mine\n' });
  project.git('add', 'mine');
  project.git('commit', '--amend', '--no-edit');
  await project.json('run');
  expect(project.git('log', '--format=%s', 'sluice/main')).toBe(
    'Mark finished tasks as done\nTask 2\nTask 1\nChange files',
  );
  expect(project.git('show', 'sluice/main:mine')).toBe('mine');
  expect(project.git('for-each-ref', '--points-at', old)).toContain('refs/sluice/replaced');
});

test('a replay that conflicts is exit 2 with nothing changed, and deleting the branch discards its results', async () => {
  const project = createProject();
  await project.json('run');
  project.commit({ 't1.txt': 'mine\n' });
  const before = project.git('for-each-ref');
  expect(await project.sluice('run')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('conflicts with it in t1.txt'),
  });
  expect(project.git('for-each-ref')).toBe(before);
  project.git('branch', '-D', 'sluice/main');
  expect((await project.json('run')).completed_task_ids).toEqual(['t1']);
});

test('uncommitted files reach only the task that claims them, once, and ship replaces them only if unchanged', async () => {
  const project = createProject({
    tasks: [
      { id: 'a', title: 'A', files: ['draft'] },
      { id: 'b', title: 'B', files: ['draft'] },
    ],
    implementer: 'ls > "$SHARED/files"; echo $SLUICE_TASK_ID >> draft',
  });
  project.write({ draft: 'mine\n', notes: 'private\n' });
  await project.json('run');
  expect(project.readShared('files')).not.toContain('notes');
  expect(project.git('log', '--format=%s', 'main..sluice/main~')).toBe('B\nA\nTake uncommitted files for: A');

  project.write({ draft: 'mine, edited\n' });
  expect((await project.sluice('ship', '--yes')).exitCode).toBe(2);
  project.write({ draft: 'mine\n' });
  await project.json('ship', '--yes');
  expect(project.read('draft')).toBe('mine\na\nb\n');
  expect(project.git('status', '--porcelain')).toBe('?? notes');
});

test("a task's branch that the user has committed to is left alone", async () => {
  const project = createProject({ implementer: `${WRITE_A_FILE}; exit 1` });
  await project.json('run');
  project.git('switch', '--quiet', 'agent/t1/cycle');
  project.commit({ mine: 'mine' });
  project.git('switch', '--quiet', 'main');
  project.script({});
  const report = await project.json('run');
  expect(taskIn(report, 't1').state).toBe('completed');
  expect(report.warnings.join()).toContain('agent/t1/cycle was left alone');
  expect(project.git('show', 'agent/t1/cycle:mine')).toBe('mine');
});

test("a completed task is not redone after Sluice's home is deleted", async () => {
  const project = createProject();
  await project.json('run');
  const other = join(project.scratch, 'new-home');
  expect(documentOf(await project.start(['plan', '--json'], { env: { SLUICE_HOME: other } })).tasks[0].state).toBe(
    'done',
  );
  rmSync(project.folder('clone.git'), { recursive: true });
  expect(await project.json('run')).toMatchObject({ decision: 'drained', completed_task_ids: [] });
  expect(project.implemented()).toEqual(['t1']);
});
