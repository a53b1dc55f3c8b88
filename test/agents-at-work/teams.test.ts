import { expect, onTestFinished, test } from 'vitest';
import { APPROVE, REJECT, WRITE_A_FILE, documentOf, someTasks, taskIn, waitFor } from '../support/project.ts';
import { startRedis } from '../support/redis.ts';
import { createMixedProject } from './mixed-project.ts';

const SIGN = 'echo "candidate $SLUICE_CANDIDATE" > "$SLUICE_TASK_ID.txt"';
const THREE_REVIEWERS = { reviewer: {}, 'test-auditor': {}, 'deep-reviewer': {} };

const createTeam = (options = {}) =>
  createMixedProject(['a', 'b'], {
    implementer: SIGN,
    ...options,
    config: { runner: 'team', agent_mix: { a: 2, b: 1 }, max_consecutive_blockers: 0, ...options.config },
  });

/** Shell that notes in `$SHARED/trace` when a lane begins and ends. */
const traced = (script: string) => `echo 1 >> "$SHARED/trace"; ${script}; sleep 0.03; echo -1 >> "$SHARED/trace"`;

function mostAtOnce(project) {
  let running = 0;
  return Math.max(
    ...project
      .readShared('trace')
      .trim()
      .split('\n')
      .map((step) => (running += Number(step))),
  );
}

test.for([
  { permits: 5, lanes: 8 * 3 * 4, ending: { decision: 'blocked', reason: '8 tasks deferred' } },
  // M caps Y as well, so there is nothing to choose from.
  { permits: 1, lanes: 8 * 4, ending: { decision: 'drained' } },
])('X=4, Y=3 and Z=3 on two workers finish within M=$permits', async ({ permits, lanes, ending }) => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const project = createTeam({
    tasks: someTasks(8),
    config: { roles: THREE_REVIEWERS, redis_url: redis.url, concurrency: 4, global_concurrency: permits },
    implementer: traced(`echo "$HOME" >> "$SHARED/homes"; ${waitFor('go')}; ${SIGN}`),
    reviewer: traced(APPROVE),
  });
  const other = project.clone('other');
  void other.start(['worker']);
  const run = project.start(['run', '--json']);
  await expect.poll(() => project.lanes()).toHaveLength(permits);
  const details = async () => (await project.json('status')).tasks.map(({ detail }) => detail ?? '');
  await expect.poll(details).toEqual(Array(8).fill(expect.stringMatching(/permit|implementer/)));
  project.signal('go');

  expect(documentOf(await run)).toMatchObject(ending);
  expect(project.lanes()).toHaveLength(lanes);
  expect(mostAtOnce(project)).toBe(permits);
  expect(new Set(project.readShared('homes').trim().split('\n')).size).toBe(2);
});

test('a team of three needs a selection, a dry run removes nothing, and the pick lands with no new lane', async () => {
  const project = createTeam({
    config: { repairs: 0 },
    reviewer: `if [ "$SLUICE_CANDIDATE" = 3 ]; then ${REJECT}; else ${APPROVE}; fi`,
  });
  const report = await project.json('run');
  expect(report).toMatchObject({ decision: 'blocked', exitCode: 1 });
  expect(taskIn(report, 't1')).toMatchObject({ reason: 'needs-selection', detail: expect.stringContaining('1, 2.') });
  const writers = project.played().filter(({ role }) => role === 'implementer');
  expect(writers.map(({ agent }) => agent).toSorted()).toEqual(['a', 'a', 'b']);
  expect(project.landed()).toEqual([]);

  const refs = () =>
    project.git('for-each-ref') + project.git('--git-dir', project.folder('clone.git'), 'for-each-ref');
  const before = refs();
  expect(await project.json('run', '--dry-run')).toMatchObject({ decision: 'planned' });
  expect(refs()).toBe(before);

  expect(await project.sluice('pick', 't1', '3')).toMatchObject({ exitCode: 2 });
  expect(await project.sluice('pick', 't1', '2')).toMatchObject({ exitCode: 0 });
  expect(await project.json('run')).toMatchObject({ decision: 'drained', completed_task_ids: ['t1'] });
  expect(project.git('show', 'sluice/main:t1.txt')).toBe('candidate 2');
  expect(project.lanes()).toHaveLength(6);
});

test('a live run lands a pick', async () => {
  const project = createTeam({
    tasks: someTasks(2),
    implementer: `if [ "$SLUICE_TASK_ID" = t2 ]; then ${waitFor('never')}; fi; ${SIGN}`,
  });
  void project.start(['run']);
  await expect.poll(async () => (await project.sluice('pick', 't1', '3')).exitCode).toBe(0);
  await expect.poll(() => project.landed()).toEqual(['t1']);
  expect(project.git('show', 'sluice/main:t1.txt')).toBe('candidate 3');
});

test.for([
  { reason: 'scope', fault: 'echo > elsewhere.txt' },
  { reason: 'scope', fault: 'echo > elsewhere.txt; exit 1' },
  { reason: 'privacy', fault: 'echo CUST-123456 >> t1.txt' },
  { reason: 'recovery', fault: 'git init -q nested && git -C nested commit -q --allow-empty -m x' },
])('one candidate blocks all three, for $reason: $fault', async ({ reason, fault }) => {
  const project = createTeam({
    tasks: [{ id: 't1', title: 'One', files: ['t1.txt'] }],
    config: { private_patterns: ['CUST-\\d{6}'] },
    implementer: `${SIGN}; if [ "$SLUICE_CANDIDATE" = 2 ]; then ${fault}; fi`,
  });
  const task = taskIn(await project.json('run'), 't1');
  expect(task).toMatchObject({ state: 'deferred', reason, detail: expect.stringMatching(/^candidate 2 /) });
  expect(new Set(project.lanes())).toEqual(new Set(['implementer 0 t1']));
  expect(await project.sluice('pick', 't1', '1')).toMatchObject({ exitCode: 2 });
});

test("an earlier attempt's candidates cannot be picked, even if the new one started no agent", async () => {
  const project = createTeam();
  expect(taskIn(await project.json('run'), 't1').reason).toBe('needs-selection');
  await project.sluice('retry', 't1');
  const second = await project.json('run', '--task-wall-clock-seconds', '0.001');
  expect(taskIn(second, 't1').reason).toBe('timeout');
  expect(project.lanes()).toHaveLength(6);
  expect(await project.sluice('pick', 't1', '1')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('earlier attempt'),
  });
});

test('the only candidate that changed something goes on as usual, and the team shares one plan', async () => {
  const project = createTeam({
    config: { roles: { planner: {} } },
    implementer: `if [ "$SLUICE_CANDIDATE" = 2 ] && echo "$PROMPT" | grep -q 'The plan'; then ${SIGN}; fi`,
    reviewer: `if [ "$SLUICE_ROLE" = planner ]; then echo 'The plan'; else ${APPROVE}; fi`,
  });
  expect(await project.json('run')).toMatchObject({ decision: 'drained' });
  expect(project.git('show', 'sluice/main:t1.txt')).toBe('candidate 2');
  expect(project.lanes().filter((lane) => lane.startsWith('planner'))).toHaveLength(1);
});

test('parallelism_kill runs one task, one candidate and one agent at a time', async () => {
  const project = createTeam({
    tasks: someTasks(3),
    config: { roles: THREE_REVIEWERS, concurrency: 4 },
    implementer: traced(WRITE_A_FILE),
    reviewer: traced(APPROVE),
  });
  expect(await project.json('run', '--parallelism-kill')).toMatchObject({ decision: 'drained' });
  expect(project.played().map(({ task }) => task)).toEqual(['t1', 't2', 't3'].flatMap((id) => Array(4).fill(id)));
  expect(mostAtOnce(project)).toBe(1);
});
