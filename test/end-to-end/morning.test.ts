import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { WRITE_A_FILE, createProject, documentOf, someTasks, taskIn, waitFor } from '../support/project.ts';

test("an agent's question shows in the summary, and one retry --note finishes the task", async () => {
  const project = createProject({
    tasks: [{ id: 'api', title: 'Add orders' }],
    implementer: `case "$PROMPT" in *"Use Postgres"*) ${WRITE_A_FILE};; *) echo "Which database?";; esac`,
  });
  const { stdout } = await project.sluice('run');
  expect(stdout).toMatch(/^blocked: /);
  expect(stdout).toMatch(/Needs an answer \(1\)\n.*api.*\n.*Which database\?\n\s+sluice retry api --note/);
  expect((await project.sluice('status', '--markdown')).stdout).toMatch(/### Needs an answer[^#]*Which database\?/);

  await project.sluice('retry', 'api', '--note', 'Use Postgres');
  expect((await project.sluice('run')).stdout).toMatch(/^drained: [^]*Landed on sluice\/main \(1\)[^]*sluice ship/);
  expect(project.implemented()).toEqual(['api', 'api']);

  const { runs } = await project.json('runs');
  expect(runs).toMatchObject([
    { decision: 'drained', completed: 1, usage: { cost_usd: null } },
    { decision: 'blocked', deferred: 1 },
  ]);
  const earlier = await project.json('status', '--run', runs[1].run_id);
  expect(earlier).toMatchObject({ exitCode: 1, tasks: [{ reason: 'no-change', detail: 'Which database?' }] });
  expect(await project.json('show', 'api', '--run', runs[1].run_id)).toMatchObject({ state: 'deferred' });
  expect((await project.sluice('status', '--run', 'T')).stderr).toContain('Give more of');

  writeFileSync(join(project.folder('runs'), `${runs[1].run_id}.jsonl`), '{"format": 99}\n');
  expect(await project.json('runs')).toMatchObject({ runs: [runs[0]], stderr: expect.stringContaining('newer') });
});

test('show gives the diff, verdicts and validation of work that landed and work that did not', async () => {
  const project = createProject({
    tasks: someTasks(2),
    files: { 'old.test.js': 'test("old");\n' },
    config: { repairs: 0, validate: ['if [ -e t2.txt ]; then echo "1 test failed"; exit 1; fi'] },
    implementer: `rm -f old.test.js; printf '\\033[2J주문\\n' > "$SLUICE_TASK_ID.txt"`,
  });
  const { stdout: summary } = await project.sluice('run');
  expect(summary).toMatch(/Did not land \(1\)[^]*1 test failed[^]*sluice show t2/);
  expect(summary).toContain('t1: It deletes tests: old.test.js');
  expect(summary).toContain('cost unknown');

  const landed = await project.json('show', 't1');
  expect(landed).toMatchObject({ state: 'completed', lanes: [{ role: 'implementer' }, { verdict: 'approved' }] });
  expect(landed.work.diff).toContain('+\u001b[2J주문\n');
  const { stdout } = await project.sluice('show', 't2');
  expect(stdout).toMatch(/✗ validation[^]*1 test failed[^]*✓ reviewer \(script\): approved[^]*\n\+주문\n/);
  expect(stdout).not.toContain('\u001b');
  expect(await project.sluice('show', 't3')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('Did you') });
});

test("the summary offers a team's candidates, and show gives the work of each", async () => {
  const project = createProject({
    config: { runner: 'team', max_team_workers: 2, write_agent: 'auto', read_agent: 'auto', agent_mix: { script: 2 } },
    implementer: 'echo "way $SLUICE_CANDIDATE" > way.txt',
  });
  expect((await project.sluice('run')).stdout).toMatch(/Needs a choice[^]*sluice pick t1 1[^]*sluice pick t1 2/);
  const second = await project.json('show', 't1', '--candidate', '2');
  expect(second.candidates).toMatchObject([{ passed: true }, { passed: true }]);
  expect(second.work.diff).toContain('+way 2');
  expect((await project.sluice('show', 't1', '--candidate', '3')).stderr).toContain('It has 1, 2');
});

test('skip holds a task and its dependants, and skip --done frees them', async () => {
  const project = createProject({ tasks: [...someTasks(1), { id: 'next', title: 'Next', depends_on: ['t1'] }] });
  await project.sluice('skip', 't1');
  expect((await project.sluice('run')).stdout).toMatch(/blocked by t1[^]*Held \(1\)[^]*sluice retry t1/);
  await project.sluice('skip', 't1', '--done');
  expect(taskIn(await project.json('run'), 't1').state).toBe('done');
  expect(project.implemented()).toEqual(['next']);
});

test('skipping a running task ends its agent, and the run goes on', async () => {
  const project = createProject({
    tasks: someTasks(2),
    config: { concurrency: 1 },
    implementer: `[ $SLUICE_TASK_ID = t2 ] || { ${waitFor('never')}; }; ${WRITE_A_FILE}`,
  });
  const run = project.start(['run', '--json']);
  await expect.poll(project.implemented).toEqual(['t1']);
  await project.sluice('skip', 't1');
  const report = documentOf(await run);
  expect(report).toMatchObject({ decision: 'drained', completed_task_ids: ['t2'] });
  expect(taskIn(report, 't1')).toMatchObject({ state: 'held', detail: 'skipped' });
});
