import { expect, test } from 'vitest';
import { WRITE_A_FILE, createProject, someTasks, taskIn, waitFor } from '../support/project.ts';

/** Holds each first attempt until all have started, so that all build on one base. */
const together = (count: number) =>
  `touch "$SHARED/$SLUICE_TASK_ID"; ${someTasks(count)
    .map(({ id }) => waitFor(id))
    .join('; ')}`;

test('two tasks that pass alone but break together never both land, and the innocent do', async () => {
  const project = createProject({
    tasks: someTasks(6),
    config: { validate: ['sleep 0.2; test ! -e t2.txt || test ! -e t5.txt'], repairs: 0 },
    implementer: `${together(6)}; ${WRITE_A_FILE}`,
  });
  const report = await project.json('run', '-x', '6');
  expect(report.decision).toBe('partial');
  expect([['t2'], ['t5']]).toContainEqual(report.deferred_task_ids);
  const [culprit] = report.deferred_task_ids;
  expect(taskIn(report, culprit).reason).toBe('validation');
  expect(project.landed()).toHaveLength(5);
  expect(project.git('ls-tree', '--name-only', 'sluice/main')).not.toContain(`${culprit}.txt`);
  expect(project.git('show', `agent/${culprit}/cycle:${culprit}.txt`)).toBe(culprit);
  expect(project.git('rev-list', '--merges', 'sluice/main')).toBe('');
});

test('work that breaks the merged tree is repaired on the new tip', async () => {
  const project = createProject({
    tasks: someTasks(2),
    files: { name: 'old\n', 'calls/first': 'old\n' },
    config: { validate: ['test "$(cat calls/* | sort -u)" = "$(cat name)"'] },
    implementer: `${together(2)}
      [ $SLUICE_TASK_ID = t1 ] && echo new > name
      [ $SLUICE_TASK_ID = t2 ] && touch calls/second
      for call in calls/*; do cp name $call; done`,
  });
  expect(await project.json('run')).toMatchObject({ decision: 'drained' });
  expect(project.git('show', 'sluice/main:calls/second')).toBe('new');
  expect(project.implemented()).toHaveLength(3);
});

test('a conflict goes back to its agent, with markers to resolve', async () => {
  const project = createProject({
    tasks: someTasks(2),
    files: { line: 'start\n' },
    implementer: `${together(2)}
      if [ $SLUICE_ROUND = 0 ]; then echo $SLUICE_TASK_ID > line
      else echo "$PROMPT" > "$SHARED/prompt"; kept=$(grep '^t' line | sort); echo "$kept" > line; fi`,
  });
  expect(await project.json('run')).toMatchObject({ decision: 'drained' });
  expect(project.git('show', 'sluice/main:line')).toBe('t1\nt2');
  expect(project.readShared('prompt')).toMatch(/Resolve the conflicts[^]*- line/);
});

test('a conflict that is not resolved keeps its branch, and no marker lands', async () => {
  const project = createProject({
    tasks: someTasks(2),
    files: { line: 'start\n' },
    implementer: `${together(2)}; [ $SLUICE_ROUND != 0 ] || echo $SLUICE_TASK_ID > line`,
  });
  const report = await project.json('run');
  const [loser] = report.deferred_task_ids;
  expect(taskIn(report, loser)).toMatchObject({ reason: 'conflict' });
  expect(project.git('show', 'sluice/main:line')).toBe(report.completed_task_ids[0]);
  expect(project.git('show', `agent/${loser}/cycle:line`)).toContain(loser);
});

test('a flaky test blames nobody', async () => {
  const project = createProject({
    tasks: someTasks(2),
    config: { validate: ['! { test -e t1.txt && test -e t2.txt && mkdir "$SHARED/flaked"; }'] },
    implementer: `${together(2)}; ${WRITE_A_FILE}`,
  });
  expect(await project.json('run')).toMatchObject({ decision: 'drained' });
  expect(project.has('flaked')).toBe(true);
  expect(project.implemented()).toHaveLength(2);
});

test('a red tip stops the run, and the gated work lands later without being paid for again', async () => {
  const project = createProject({
    tasks: someTasks(2),
    config: {
      validate: [
        'if test -e t1.txt && test -e t2.txt; then touch "$SHARED/broken"; fi; test -e "$SHARED/mended" || test ! -e "$SHARED/broken"',
      ],
    },
    implementer: `${together(2)}; ${WRITE_A_FILE}`,
  });
  const report = await project.json('run');
  expect(report).toMatchObject({ decision: 'blocked', reason: expect.stringContaining('tip'), deferred_task_ids: [] });
  project.signal('mended');
  expect(await project.json('run')).toMatchObject({ decision: 'drained' });
  expect(project.landed().toSorted()).toEqual(['t1', 't2']);
  expect(project.lanes()).toHaveLength(4);
});

test('a tree that has passed is not validated again', async () => {
  const project = createProject({ config: { validate: ['echo ran >> "$SHARED/validations"'] } });
  await project.json('run');
  expect(project.readShared('validations')).toBe('ran\nran\n');
});

test('no task starts while 16 for each slot wait to land', async () => {
  // Only a landing validates with no task id, once the base has been checked.
  const holdLandings = `[ -n "$SLUICE_TASK_ID" ] || [ ! -e t1.txt ] || ${waitFor('go')}`;
  const project = createProject({ tasks: someTasks(45), config: { validate: [holdLandings] } });
  const run = project.start(['run', '-x', '2']);
  const count = (words: string) => run.said().split(words).length - 1;
  const unlanded = (words: string) => count(words) - count('landed as');
  await expect
    .poll(() => unlanded('passed the gate') >= 32 && count(': started') === count('passed the gate'))
    .toBe(true);
  expect((await project.json('status')).tasks.filter(({ state }) => state === 'running').length).toBeLessThan(35);
  expect(unlanded(': started')).toBeLessThan(35);
  project.signal('go');
  expect((await run).exitCode).toBe(0);
  expect(project.landed()).toHaveLength(45);
});
