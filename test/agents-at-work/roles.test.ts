import { expect, test } from 'vitest';
import { APPROVE, REJECT, WRITE_A_FILE, createProject, someTasks, taskIn } from '../support/project.ts';
import { createMixedProject } from './mixed-project.ts';

const KEEP_PROMPT = 'printf %s "$PROMPT" > "$SHARED/$SLUICE_ROLE.prompt"';

test("the planner's whole plan reaches the implementer, and what it writes is dropped", async () => {
  const project = createProject({
    config: { roles: { planner: {} } },
    implementer: `${KEEP_PROMPT}; ${WRITE_A_FILE}`,
    reviewer: `if [ "$SLUICE_ROLE" = planner ]; then touch notes.txt; seq -f 'Step %g.' 2000; else ${APPROVE}; fi`,
  });
  expect(await project.json('run')).toMatchObject({ decision: 'drained' });
  expect(project.lanes()).toEqual(['planner 0 t1', 'implementer 0 t1', 'reviewer 0 t1']);
  expect(project.readShared('implementer.prompt')).toMatch(/^Step 1\.$.*^Step 2000\.$/ms);
  expect(project.git('diff', '--name-only', 'main', 'sluice/main')).toBe('t1.txt\ntasks.yaml');
});

test.for([
  { required: true, outcome: { state: 'deferred', reason: 'agent-error' } },
  { required: false, outcome: { state: 'completed' } },
])('a planner that crashes, with required: $required', async ({ required, outcome }) => {
  const project = createProject({
    config: { roles: { planner: { required } } },
    reviewer: `[ "$SLUICE_ROLE" = planner ] && exit 1; ${APPROVE}`,
  });
  expect(taskIn(await project.json('run'), 't1')).toMatchObject(outcome);
});

test('a role with `when` reviews only its paths, and an optional role blocks nothing', async () => {
  const project = createProject({
    tasks: someTasks(2),
    config: { repairs: 0, roles: { reviewer: {}, security: { when: ['t2.*'] }, style: { required: false } } },
    reviewer: `if [ "$SLUICE_ROLE" = reviewer ]; then ${APPROVE}; else ${REJECT}; fi`,
  });
  const report = await project.json('run');
  expect(report).toMatchObject({ completed_task_ids: ['t1'], deferred_task_ids: ['t2'] });
  expect(taskIn(report, 't2').detail).toMatch(/^security \(script\): needs-attention/);
  expect((await project.json('gate-evidence', 't1')).conservative_gate).toMatchObject({
    required_roles: ['reviewer'],
    roles: [
      { role: 'reviewer', ok: true },
      { role: 'style', ok: false },
    ],
  });
});

test('each role gets its own prompt, model and effort', async () => {
  const note = `${KEEP_PROMPT}; echo "$SLUICE_MODEL/$SLUICE_EFFORT" > "$SHARED/$SLUICE_ROLE.model"`;
  const project = createProject({
    files: { 'build.md': 'Use tabs.', 'security.md': 'Look for injection.' },
    config: {
      roles: {
        implementer: { prompt: 'build.md', model: 'big', effort: 'high' },
        security: { prompt: 'security.md', effort: 'low' },
        'test-auditor': { model: 'small' },
        'deep-reviewer': {},
      },
    },
    implementer: `${note}; ${WRITE_A_FILE}`,
    reviewer: `${note}; ${APPROVE}`,
  });
  expect(await project.json('run')).toMatchObject({ decision: 'drained' });
  for (const [role, words, model] of [
    ['implementer', 'Use tabs.', 'big/high'],
    ['security', 'Look for injection.', '/low'],
    ['test-auditor', 'Judge the tests', 'small/'],
    ['deep-reviewer', 'Look past the diff', '/'],
  ]) {
    expect(project.readShared(`${role}.prompt`)).toContain(words);
    expect(project.readShared(`${role}.model`).trim()).toBe(model);
  }
});

test('auto has another agent review, and passes over one that is not installed or has no weight', async () => {
  const project = createMixedProject(['a', 'b', 'c'], {
    tasks: someTasks(3),
    config: { agent_mix: { a: 1, b: 1, c: 0, absent: 9 } },
  });
  expect(await project.json('run')).toMatchObject({ decision: 'drained' });
  for (const { id } of someTasks(3)) {
    const agents = project.played().flatMap(({ task, agent }) => (task === id ? agent : []));
    expect(agents.toSorted()).toEqual(['a', 'b']);
  }
});

test('auto retries a failed lane on another agent, but not a review that says no', async () => {
  const project = createMixedProject(['a', 'b'], {
    config: { repairs: 0 },
    implementer: `[ "$AGENT" = a ] && exit 1; ${WRITE_A_FILE}`,
    reviewer: REJECT,
  });
  expect(taskIn(await project.json('run'), 't1')).toMatchObject({ reason: 'review' });
  expect(project.played().map(({ agent, role }) => `${agent} ${role}`)).toEqual([
    'a implementer',
    'b implementer',
    'a reviewer',
  ]);
});
