import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.ts';

async function expectRefusal(project, message: RegExp, args = ['run'], more = {}) {
  const state = () => project.git('for-each-ref') + project.git('status', '--porcelain', '--ignored');
  const before = state();
  const { exitCode, stderr } = await project.start(args, more);
  expect(stderr).toMatch(message);
  expect(stderr.match(/^(sluice|error): /gm)).toHaveLength(1);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(exitCode).toBe(2);
  expect(state()).toBe(before);
  expect(project.lanes()).toEqual([]);
}

const withBacklog = (text: string) => createProject({ tasks: null, files: { 'tasks.yaml': text } });

test('no repository', async () => {
  const project = createProject();
  await expectRefusal(project, /not in a git repository.*git init/, ['run'], { cwd: project.shared });
});

test('no commit', async () => {
  const project = createProject();
  project.git('init', '--quiet', project.shared);
  await expectRefusal(project, /no commit yet/, ['run'], { cwd: project.shared });
});

test.each([
  ['no tasks', 'tasks: []\n', /tasks\.yaml/],
  ['a duplicate id', 'tasks:\n  - {id: a, title: A}\n  - {id: a, title: B}\n', /tasks\.yaml:3.*\ba\b/],
  ['an unknown dependency', 'tasks:\n  - {id: a, title: A, depends_on: [nope]}\n', /tasks\.yaml:2.*nope/],
  [
    'a circular dependency',
    'tasks:\n  - {id: a, title: A, depends_on: [b]}\n  - {id: b, title: B, depends_on: [a]}\n',
    /tasks\.yaml:2: circular dependency: a → b → a/,
  ],
  [
    'a task that depends on itself',
    'tasks:\n  - {id: a, title: A, depends_on: [a]}\n',
    /tasks\.yaml:2.*(a → a|itself)/,
  ],
  ['bad YAML', 'tasks:\n  - id: a\n   title: [\n', /tasks\.yaml:\d/],
])('%s', async (_, text, message) => {
  const project = withBacklog(text);
  await expectRefusal(project, message, ['run', '--tasks', 'tasks.yaml']);
  expect(existsSync(project.home)).toBe(false);
});

test.each([
  ['a missing agent', { agents: { script: { command: ['no-such-agent'] } } }, /no-such-agent/],
  ['an undefined agent', { write_agent: 'nobody' }, /no agent called "nobody"/],
  ['a misspelt setting', { validat: ['true'] }, /sluice\.yaml:\d+.*validate/],
  ['a missing prompt file', { roles: { reviewer: { prompt: 'nope.md' } } }, /roles\.reviewer\.prompt.*nope\.md/],
  ['a failing setup', { setup: 'echo cannot install; exit 4' }, /`setup` fails[^]*cannot install/],
  ['a red base', { validate: ['echo broken; false'] }, /allow_red_base[^]*broken/],
  ['an unknown task in together', { together: [['t1', 't9']] }, /"t9".*Did you mean t1/],
])('%s', (_, config, message) => expectRefusal(createProject({ config }), message));

test('an unknown task or flag', async () => {
  const project = createProject();
  await expectRefusal(project, /"T1".*Did you mean t1/, ['run', '--task', 'T1']);
  await expectRefusal(project, /Did you mean --repairs/, ['run', '--repair', '1']);
});

test('an unreachable Redis, without its password', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  await new Promise((resolve) => server.once('listening', resolve));
  const { port } = server.address() as { port: number };
  await new Promise((resolve) => server.close(resolve));
  await expectRefusal(createProject(), new RegExp(`^(?![^]*hunter2)[^]*127.0.0.1:${port}`), [
    'run',
    '--redis',
    `redis://:hunter2@127.0.0.1:${port}`,
  ]);
});

test('plan writes nothing, and needs neither Redis nor an agent', async () => {
  const project = createProject({ config: { write_agent: 'claude' } });
  const bin = join(project.scratch, 'bin');
  mkdirSync(bin);
  symlinkSync(join(project.git('--exec-path'), 'git'), join(bin, 'git'));
  const { exitCode, stdout } = await project.start(['run', '--dry-run'], { env: { PATH: bin } });
  expect(stdout).toContain('1 ready');
  expect(exitCode).toBe(0);
  expect(existsSync(project.home)).toBe(false);
});
