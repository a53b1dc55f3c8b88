import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ownPath } from '../support/programs.ts';
import { type ProjectOptions, SLUICE, createProject } from '../support/project.ts';

const tasks = [{ id: 'a', title: 'A', validate: ['npm test -- a', 'npx vitest run a', 'rm -rf b'] }];
const files = { 'package.json': '{"scripts": {"test": "node --test"}}', '.gitignore': '.env*\nnode_modules\n' };

function newProject(options: ProjectOptions = { tasks, files }) {
  const project = createProject(options);
  project.git('rm', '--quiet', 'sluice.yaml');
  project.git('commit', '--quiet', '--message', 'Start without settings');
  ownPath(project);
  return project;
}

test('init writes a file that loads, allows nothing unasked, and names no path of this machine', async () => {
  const project = newProject();
  project.write({ '.env': '', '.env.production': '', 'node_modules/x/.env': '' });
  const result = await project.json('init');
  expect(result).toMatchObject({ exitCode: 0, written: true, unconfirmed_commands: ['npx vitest', 'rm'] });
  expect(result.warnings).toEqual([expect.stringContaining('No agent is ready')]);

  const text = project.read('sluice.yaml');
  expect(parse(text)).toEqual({ tasks: 'tasks.yaml', validate: ['npm test'], copy: ['.env'], allow_commands: null });
  expect(text).not.toMatch(/[ =]\/\w/);
  expect(JSON.parse(project.read(/\$schema=(.*)/.exec(text)![1])).properties).toHaveProperty('validate');
  expect(project.git('status', '--porcelain')).toBe('?? sluice.yaml');
  expect((await project.json('plan')).warnings).toHaveLength(2);

  project.write({ 'sluice.yaml': text.replace('# - npx', '- npx') });
  expect((await project.json('plan')).warnings).toEqual([expect.stringContaining('`rm -rf b` is not allowed')]);
});

test.runIf(process.platform === 'linux')('on a terminal, init allows the commands that the user confirms', async () => {
  const project = newProject();
  const command = `'${process.execPath}' '${SLUICE}' init`;
  const terminal = execa('script', ['-qec', command, '/dev/null'], {
    cwd: project.root,
    env: project.env,
    extendEnv: false,
  });
  let shown = '';
  terminal.stdout.on('data', (chunk) => (shown += chunk));
  for (const [question, reply] of [
    ['`npx vitest`?', 'y\n'],
    ['`rm`?', '\n'],
  ]) {
    await expect.poll(() => shown).toContain(question);
    terminal.stdin.write(reply);
  }
  await terminal;
  expect(parse(project.read('sluice.yaml')).allow_commands).toEqual(['npx vitest']);
});

test('init never overwrites, and works without a backlog', async () => {
  const project = newProject({ tasks: null, files });
  project.write({ 'sluice.yml': 'repairs: 1\n' });
  expect(await project.sluice('init')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('sluice.yml exists'),
  });
  const { stdout, stderr } = await project.sluice('init', '--dry-run');
  expect(parse(stdout)).toEqual({ validate: ['npm test'] });
  expect(stderr).toContain('No backlog');
  expect(project.git('status', '--porcelain')).toBe('?? sluice.yml');
  expect(project.read('sluice.yml')).toBe('repairs: 1\n');
});
