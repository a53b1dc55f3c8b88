import { expect, test } from 'vitest';
import { APPROVE, REJECT, WRITE_A_FILE, createProject, someTasks, taskIn } from '../support/project.ts';

async function deferral(options, ...flags: string[]) {
  const project = createProject(options);
  const report = await project.json('run', ...flags);
  expect(report).toMatchObject({ decision: 'blocked', exitCode: 1, completed_task_ids: [] });
  expect(project.landed()).toEqual([]);
  return { project, report, task: report.tasks[0] };
}

test('an approval with failing validation does not land', async () => {
  const { project, task } = await deferral({ config: { validate: ['test ! -e t1.txt'], repairs: 1 } });
  expect(task).toMatchObject({ reason: 'validation', branch: 'agent/t1/cycle' });
  expect(project.implemented()).toHaveLength(2);
  expect(project.git('show', 'agent/t1/cycle:t1.txt')).toBe('t1');
  const evidence = {
    task_id: 't1',
    ready: false,
    conservative_gate: {
      required_roles: ['reviewer'],
      roles: [{ role: 'reviewer', verdict: 'approved', ok: true }],
      objective_ok: false,
    },
    validation: { ran: true, passed: false, returncode: 1, command_count: 1 },
  };
  expect(await project.json('gate-evidence', 't1')).toMatchObject(evidence);
  expect(await project.json('gate-evidence', 't1', '--run-validation', '--validate', 'exit 3')).toMatchObject({
    validation: { returncode: 3 },
    exitCode: 1,
  });
});

test('when validation did not run, the evidence says so', async () => {
  const project = createProject({ config: { validate: ['false'] } });
  await project.json('run', '--no-validation');
  expect(await project.json('gate-evidence', 't1')).toMatchObject({
    ready: true,
    validation: { ran: false, passed: null },
    conservative_gate: { objective_ok: null },
  });
});

test('a repair gets the findings and its earlier work, and nothing that a reviewer or validation wrote', async () => {
  const project = createProject({
    config: { validate: ['echo x > from-validation.txt'] },
    implementer: 'echo "$PROMPT" > "$SHARED/prompt"; ls > "$SHARED/files"; echo "round $SLUICE_ROUND" >> work.txt',
    reviewer: `echo "$PROMPT" > "$SHARED/review"; echo x | tee from-reviewer.txt >> work.txt; if [ $SLUICE_ROUND = 0 ]; then ${REJECT}; else ${APPROVE}; fi`,
  });
  expect(await project.json('run')).toMatchObject({ decision: 'drained' });
  expect(project.readShared('prompt')).toContain('blocker: Wrong: Fix it');
  expect(project.readShared('files')).not.toContain('from-');
  expect(project.readShared('review')).toContain('+round 1');
  expect(project.git('show', 'sluice/main:work.txt')).toBe('round 0\nround 1');
  expect(project.git('diff', '--name-only', 'main', 'sluice/main')).toBe('tasks.yaml\nwork.txt');
});

test.each([
  ['says nothing', 'true'],
  ['answers in prose', 'echo approved'],
  ['gives an unknown verdict', `echo '{"verdict": "lgtm"}'`],
  ['approves with a blocker', `echo '{"verdict": "approved", "findings": [{"severity": "blocker", "title": "x"}]}'`],
  ['approves and crashes', `${APPROVE}; exit 1`],
])('the gate stays shut if the reviewer %s', async (_, reviewer) => {
  expect((await deferral({ reviewer, config: { repairs: 0 } })).task.reason).toBe('review');
});

test.each([
  ['only asks a question', 'echo "Postgres or SQLite?"', 'Postgres or SQLite?'],
  ['only ticks its box', `echo '    completed: true' >> tasks.yaml; echo COMPLETE`, 'COMPLETE'],
])('an agent that %s completes nothing', async (_, implementer, detail) => {
  const { project, task } = await deferral({ implementer });
  expect(task).toMatchObject({ reason: 'no-change', detail });
  expect(project.lanes()).toHaveLength(1);
});

test('a task that only verifies something completes with an empty commit, if the reviewer confirms it', async () => {
  const implementer = `echo 'The build passes.'; echo '{"already_done": true}'`;
  expect((await deferral({ implementer, reviewer: REJECT, config: { repairs: 0 } })).task.reason).toBe('review');
  const project = createProject({ implementer, config: { validate: ['true'] } });
  const task = taskIn(await project.json('run'), 't1');
  expect(task).toMatchObject({ state: 'completed', detail: expect.stringContaining('already done') });
  expect(project.git('diff', 'main', task.commit)).toBe('');
});

test.each([
  ['a file outside its claim', ['src/**'], 'touch other'],
  ['a deletion outside its claim', ['src/**'], 'rm docs/guide'],
  ['a rename into its claim', ['src/**'], 'mv docs/guide src/guide'],
  ['sluice.yaml with no claim', [], 'echo "validation: false" >> sluice.yaml'],
  ['a protected path under a broad claim', ['**'], 'touch db/001.sql'],
])('work that changes %s is out of scope', async (_, files, implementer) => {
  const { project, task } = await deferral({
    tasks: [{ id: 't1', title: 'Task', files }],
    files: { 'docs/guide': 'Read me.\n', 'src/main': '', 'db/000.sql': '' },
    config: { protected: ['db/**'], repairs: 0 },
    implementer,
  });
  expect(task.reason).toBe('scope');
  expect(project.lanes()).toHaveLength(1);
});

test('a claim that names a protected path may change it', async () => {
  const project = createProject({
    tasks: [{ id: 't1', title: 'Task', files: ['db/*.sql'] }],
    config: { protected: ['db/**'] },
    implementer: 'mkdir db; touch db/1.sql',
  });
  expect(await project.json('run')).toMatchObject({ completed_task_ids: ['t1'] });
});

test.each([
  ['a value from a copied file', 'cat .env | tee leak.txt', 'kq83Zr7xPw41Vb9s'],
  [
    'a private pattern in a binary file',
    String.raw`printf '\0CUST-123456' > leak.bin; echo CUST-123456`,
    'CUST-123456',
  ],
])('work that adds %s reaches no reviewer, branch, report or log', async (_, implementer, secret) => {
  const { project, report, task } = await deferral({
    files: { '.gitignore': '.env\n', '.env': 'API_TOKEN=kq83Zr7xPw41Vb9s\n' },
    config: { copy: ['.env'], private_patterns: [String.raw`CUST-\d{6}`] },
    implementer,
  });
  expect(task.reason).toBe('privacy');
  expect(project.lanes()).toHaveLength(1);
  expect(project.git('branch', '--list', 'agent/*')).toBe('');
  expect(project.git('--git-dir', project.folder('clone.git'), 'for-each-ref', 'refs/sluice/saved')).not.toBe('');
  expect(JSON.stringify([report, await project.json('gate-evidence', 't1')])).not.toContain(secret);
  expect(project.git('-C', project.home, 'grep', '--no-index', '-L', secret, '--', '*/logs/*', '*/redis/*')).toMatch(
    /\.aof[^]*t1\.log|t1\.log[^]*\.aof/,
  );
  expect(() =>
    project.git('-C', project.home, 'grep', '--no-index', '-q', secret, '--', '*/logs/*', '*/redis/*'),
  ).toThrow();
});

test('validation sees the captured tree, and no ignored file that the agent left', async () => {
  const { task } = await deferral({
    files: { '.gitignore': 'generated\n' },
    config: { validate: ['test ! -e t1.txt || test -e generated'], repairs: 0 },
    implementer: `${WRITE_A_FILE}; touch generated`,
  });
  expect(task.reason).toBe('validation');
});

test('deleted tests are pointed out to the reviewer and in the report', async () => {
  const project = createProject({
    files: { 'test/a.test.js': 'test()' },
    implementer: 'rm test/a.test.js',
    reviewer: `echo "$PROMPT" > "$SHARED/prompt"; ${APPROVE}`,
  });
  expect((await project.json('run')).warnings).toContain('t1: It deletes tests: test/a.test.js');
  expect(project.readShared('prompt')).toContain('It deletes tests');
});

test("a backlog's command runs without a shell, and only if it is allowed", async () => {
  const project = createProject({
    tasks: [
      { id: 'allowed', title: 'A', validate: ["test 'a; b' = 'a; b'"] },
      { id: 'refused', title: 'B', validate: ['touch pwned'] },
      { id: 'shell', title: 'C', validate: ['test -e x || touch $SHARED/pwned'] },
    ],
    config: { allow_commands: ['test'] },
  });
  expect((await project.json('plan')).warnings.join('\n')).toMatch(
    /allow_commands: \["touch pwned"\][^]*shell: .* needs a shell/,
  );
  expect(await project.json('run')).toMatchObject({
    completed_task_ids: ['allowed', 'shell'],
    deferred_task_ids: ['refused'],
  });
  expect(project.implemented()).not.toContain('refused');
  expect(project.has('pwned')).toBe(false);
  expect((await project.json('gate-evidence', 'allowed')).validation).toMatchObject({ passed: true, command_count: 1 });
  expect((await project.json('gate-evidence', 'refused')).validation).toMatchObject({ passed: false, returncode: 2 });
});

test('allow_red_base excuses no task: they run one at a time until the tip is green', async () => {
  const project = createProject({
    tasks: someTasks(3),
    config: { validate: ['test -e t2.txt'], allow_red_base: true, repairs: 0 },
  });
  expect(await project.json('run', '-x', '3')).toMatchObject({
    deferred_task_ids: ['t1'],
    completed_task_ids: ['t2', 't3'],
  });
});

test('tasks that run together pass as one, and plan proposes the line', async () => {
  const project = createProject({
    tasks: [
      { id: 'red', title: 'Write a failing test for totals' },
      { id: 'green', title: 'Add totals', depends_on: ['red'] },
      { id: 'later', title: 'Use totals', depends_on: ['green'] },
    ],
    config: { validate: ['true'] },
    implementer: `echo "$PROMPT" > "$SHARED/$SLUICE_TASK_ID"; ${WRITE_A_FILE}`,
  });
  expect((await project.json('plan')).warnings.join()).toContain('together: [[red, green]]');
  expect(await project.json('run', '--together', 'red,green')).toMatchObject({
    completed_task_ids: ['red', 'green', 'later'],
  });
  expect(project.implemented()).toEqual(['red', 'later']);
  expect(project.readShared('red')).toContain('Add totals');
  expect(project.landed()).toEqual(['red', 'green', 'later']);
});

test('text from a task stays text in commands, refs, commits and the terminal', async () => {
  const id = '../$(touch pwned) `x` -rf';
  const title = '\u001b[2J"; touch pwned\n\nSluice-Task: other';
  const project = createProject({
    tasks: [{ id, title }],
    implementer: 'touch work',
    reviewer: REJECT,
    config: { repairs: 0 },
  });
  const { stdout, stderr } = await project.sluice('run');
  expect(stdout + stderr).not.toContain('\u001b');
  expect(project.git('branch', '--list', 'agent/*', '--format=%(refname:short)')).toMatch(/^agent\/[\w-]+\/cycle$/);
  project.script({ implementer: 'touch work' });
  await project.json('run');
  expect(project.landed()).toEqual([id]);
  expect(project.git('branch', '--list', 'agent/*')).toBe('');
});
