import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SAMPLES } from '../producer/backlog/samples.ts';
import { rateLimited, startGithubMock } from '../support/github-mock.ts';
import { APPROVE, createProject, documentOf } from '../support/project.ts';

const TASKS = [1, 2, 3].map((number) => ({
  number,
  title: `Build part ${number}`,
  detail: `Detail ${number}.`,
  isDone: number === 1,
}));
const WORK = 'mkdir -p work; echo "$PROMPT" > "work/$SLUICE_TASK_ID"';

test.each(SAMPLES)('$name drains and ships, and its diff is status marks alone', async (sample) => {
  const files = sample.write(TASKS);
  const project = createProject({ tasks: null, files, config: { tasks: sample.source }, implementer: WORK });
  const report = await project.json('run');
  expect(report).toMatchObject({ decision: 'drained', completed_task_ids: [expect.anything(), expect.anything()] });
  await project.json('ship', '--yes');

  expect(project.read(`work/${report.completed_task_ids[1]}`)).toContain('Detail 3.');
  expect(Object.keys(files).filter((path) => project.read(path) !== files[path])).not.toEqual([]);
  for (const [path, text] of Object.entries(files))
    expect(sample.withoutStatus(project.read(path))).toBe(sample.withoutStatus(text));
  expect(project.git('status', '--porcelain')).toBe('');
  // Without Sluice's own commits, only the marks can say that the tasks are done.
  project.git('checkout', '--quiet', '--orphan', 'fresh');
  project.git('commit', '--quiet', '-m', 'Start again');
  expect((await project.json('plan')).tasks.map(({ state }) => state)).toEqual(['done', 'done', 'done']);
});

test('GitHub issues drain with no write to GitHub, and ship --pr opens one pull request that closes them', async () => {
  await using github = await startGithubMock([
    { number: 7, title: 'Second @someone, closes #99', labels: ['sluice'], blockedBy: [8] },
    { number: 8, title: 'First', labels: ['sluice'] },
    { number: 9, title: 'Not ours', labels: ['other'] },
  ]);
  const project = createProject({
    tasks: null,
    config: { tasks: 'github:sluice', validate: ['true'] },
    implementer: WORK,
    reviewer: APPROVE,
  });
  const remote = join(project.scratch, 'remote.git');
  project.git('init', '--quiet', '--bare', remote);
  project.git('remote', 'add', 'origin', remote);
  const sluice = async (...args: string[]) => documentOf(await project.start([...args, '--json'], { env: github.env }));

  github.interruptions.push(rateLimited(1));
  expect((await sluice('run', '--max-iterations', '1')).completed_task_ids).toEqual(['8']);
  expect(github.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
  expect(project.git('ls-remote', 'origin')).toBe('');
  expect(await sluice('ship', '--pr')).toMatchObject({ created: true, exitCode: 0 });

  // The replay onto this commit rewrites the branch that was pushed.
  project.commit({ mine: 'mine' });
  expect((await sluice('run')).completed_task_ids).toEqual(['7']);
  expect(await sluice('ship', '--pr')).toMatchObject({ created: false, exitCode: 0 });
  expect(github.pulls).toMatchObject([{ head: 'sluice/main', base: 'main' }]);
  const { body } = github.pulls[0]!;
  expect(body).toMatch(/Validation passed[^]*reviewer \(script\): `approved[^]*\nCloses #8\nCloses #7$/);
  expect(body.replace(/`.*?`/g, '')).not.toMatch(/@someone|#99/);
  expect(project.git('ls-remote', 'origin', 'sluice/main')).toContain(project.git('rev-parse', 'sluice/main'));
  expect(project.git('log', '-1', '--format=%s', 'main')).toBe('Change files');
});

test('plan shows stages, what is held and why, the exact prompt and a Mermaid graph', async () => {
  const backlog = '## Phase 1\n- [ ] Schema "v2" <b>\n  Files: db/**\n- [ ] Config\n## Phase 2\n- [ ] Endpoint\n';
  const project = createProject({
    tasks: null,
    files: { 'plan.md': backlog },
    config: { tasks: 'plan.md' },
    implementer: 'echo "$PROMPT" > "$SHARED/prompt"',
  });
  const { stages, tasks } = await project.json('plan');
  expect(stages).toEqual([[tasks[0].id, 'config'], ['endpoint']]);
  expect(tasks[2]).toMatchObject({ state: 'waiting', detail: `waits on ${tasks[0].id}, config` });
  expect((await project.json('plan', '--order', 'any')).stages).toHaveLength(1);
  expect((await project.json('plan', '--order', 'strict')).stages).toHaveLength(3);
  expect((await project.sluice('plan')).stdout).toContain('claims db/**');

  const { stdout: graph } = await project.sluice('plan', '--graph');
  expect(graph).toMatch(/^flowchart TD\n/);
  expect(graph).toContain('Schema #34;v2#34; #60;b#62;');
  expect(graph.match(/-->/g)).toHaveLength(3);

  const { prompt } = await project.json('plan', '--task', 'config');
  await project.sluice('run', '--task', 'config');
  expect(project.readShared('prompt')).toBe(prompt);
});
