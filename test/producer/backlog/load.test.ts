import { symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { UserError } from '#shared/errors';
import { checkout, isOneOf, lines, loadFile, tasksIn } from './checkout.ts';

describe('finding the backlog', () => {
  test('lists the choices when several fit, a broken one among them', async () => {
    const loading = checkout({ 'todo.md': '- [ ] A', 'tasks.yaml': 'tasks: [', 'PRD.md': '# Only prose' }).load();
    await expect(loading).rejects.toThrow(
      /Several.*\n.*tasks\.yaml.*not valid YAML.*\n.*todo\.md +\(markdown, 1 of 1 open\)$/,
    );
  });

  test('passes over usual places that hold no tasks', async () => {
    const folder = checkout({ 'TODO.md': '- [ ] A', 'PRD.md': '# Prose', 'backlog/notes.md': 'Ideas' });
    expect((await folder.load()).source).toBe('TODO.md');
  });

  test('says what it looked for', async () => {
    await expect(checkout().load()).rejects.toThrow(/looked for tasks\.yaml, .*\.beads\/issues\.jsonl/);
    await expect(checkout().load('work.md')).rejects.toThrow('There is no backlog at work.md');
  });

  test('takes an absolute path, a link, or the folder of a tool', async () => {
    const folder = checkout({ 'specs/001/tasks.md': '- [ ] T001 A' });
    symlinkSync('specs/001/tasks.md', join(folder.root, 'TODO.md'));
    for (const tasks of [undefined, join(folder.root, 'specs/001/tasks.md'), './TODO.md', 'specs/001/']) {
      expect(await folder.load(tasks)).toMatchObject({ source: 'specs/001/tasks.md', paths: ['specs/001/tasks.md'] });
    }
  });

  test('reads and marks a backlog outside the repository', async () => {
    const [folder, elsewhere] = [checkout(), checkout({ work: '- [ ] A\n' })];
    const { source, paths } = await folder.load(join(elsewhere.root, 'work'));
    expect(source).toMatch(/^\/.*work$/);
    expect(paths).toEqual([]);
    expect(await checkout().mark(source, () => true)).toHaveLength(1);
  });

  test('marks nothing in a missing file or on GitHub', async () => {
    expect(await checkout().mark('tasks.md', () => true)).toEqual([]);
    expect(await checkout().mark('github:sluice', () => true)).toEqual([]);
  });
});

describe('bad input', () => {
  const bomb = Array.from(
    { length: 30 },
    (_, level) => `k${level + 1}: &k${level + 1} [*k${level}, *k${level}, *k${level}]`,
  );
  test.each([
    [
      'a duplicate id',
      't.yaml',
      lines('tasks:', '- {id: api, title: A}', '- {id: API, title: B}'),
      /t\.yaml:3.*already used at t\.yaml:2/,
    ],
    [
      'an unknown dependency',
      't.yaml',
      lines('tasks:', '- title: Schema', '- {title: B, depends_on: shema}'),
      /t\.yaml:3.*"shema".*nearest id is "schema"/,
    ],
    [
      'a misspelt key',
      't.yaml',
      lines('tasks:', '- {title: A, depend_on: [b]}'),
      /t\.yaml:2.*Did you mean "depends_on"/,
    ],
    ['a missing title', 't.yaml', lines('tasks:', '- id: a'), /t\.yaml:2: "title" is missing/],
    ['a task that is only text', 't.yaml', lines('tasks:', '- Do it'), /t\.yaml:2.*"title"/],
    ['an unclear state', 't.yaml', lines('tasks:', '- {title: A, completed: maybe}'), /t\.yaml:2.*true or false/],
    ['bad YAML', 't.yaml', lines('tasks:', '- title: A', '\tid: a'), /t\.yaml:3.*not valid YAML/],
    [
      'two YAML documents',
      't.yaml',
      lines('tasks: [{title: A}]', '---', 'tasks: [{title: B}]'),
      /t\.yaml:2.*one YAML document/,
    ],
    [
      'bad JSON',
      'p.json',
      lines('{"userStories": [', '{"title": "A"}', '{"title": "B"}]}'),
      /p\.json:3.*comma expected/,
    ],
    ['a bad JSON line', 'i.jsonl', lines('{"id":"a","title":"A"}', '<<<<<<< HEAD'), /i\.jsonl:2.*not valid JSON/],
    ['a claim outside', 't.md', lines('- [ ] A', '  Files: src/../../a.ts'), /t\.md:1.*outside the repository/],
    ['an absolute claim', 't.yaml', lines('tasks:', '- {title: A, files: [/srv/a]}'), /outside the repository/],
    ['UTF-16', 't.md', Buffer.from('\uFEFF- [ ] A', 'utf16le'), /Save it as UTF-8/],
    [
      'aliases that multiply',
      't.yaml',
      lines('k0: &k0 x', ...bomb, 'tasks: [{title: A, more: *k30}]'),
      /t\.yaml:\d+: aliases expand/,
    ],
    ['an alias inside itself', 't.yaml', 'tasks: &all [{title: A, more: *all}]', /aliases expand/],
    ['deep JSON', 'p.json', `{"a":${'['.repeat(100_000)}`, /nested more than 64/],
    ['deep YAML', 't.yaml', `a: ${'['.repeat(100_000)}`, /t\.yaml:1.*nest/],
    ['deep Markdown', 't.md', `${'- '.repeat(200)}a\n- [ ] B`, /nested more than 64/],
    ['too many items', 't.md', '- [ ] A\n'.repeat(1_000_001), /more than 1,000,000/],
  ])('%s is refused with its cause', async (_, path, content, message) => {
    const error = await loadFile(path, content).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UserError);
    expect(error.message).toMatch(message);
  });

  test('a huge file is refused unread', async () => {
    const folder = checkout({ 'tasks.md': '' });
    truncateSync(join(folder.root, 'tasks.md'), 3 * 2 ** 30);
    await expect(folder.load()).rejects.toThrow('larger than 100 MB');
  });
});

describe('ids from titles', () => {
  const idsOf = async (...titles: string[]) =>
    (await tasksIn('t.md', lines(...titles.map((title) => `- [ ] ${title}`)))).map((task) => task.id);

  test('are readable in any script', async () => {
    const ids = await idsOf('Fix the **login** page!', '添加登录', 'लॉगिन जोड़ें', 'See [the guide](docs/a.md)', '🎉');
    expect(ids).toEqual([
      'fix-the-login-page',
      '添加登录',
      'लॉगिन-जोड़ें',
      'see-the-guide',
      expect.stringMatching(/^task-/),
    ]);
  });

  test('do not depend on the order of long titles that start alike', async () => {
    const [one, other] = ['a', 'b'].map((end) => `${'word '.repeat(20)}${end}`);
    expect(await idsOf(one, other)).toEqual((await idsOf(other, one)).reverse());
  });

  test('differ for equal titles', async () => {
    expect(new Set(await idsOf('Test', 'test', 'Test', 'Test', 'Test 2')).size).toBe(5);
  });

  test('never let a new copy of a task pass for the finished one', async () => {
    const finished = await tasksIn('t.md', lines('## API', '- [ ] Write tests'));
    const [copy] = await tasksIn('t.md', lines('## Web', '- [ ] Write tests', '## API', '- [ ] Write tests'));
    expect(isOneOf(finished)(copy)).toBe(false);
  });
});

test.each([
  ['Files: a.ts, ./src/b.ts and `docs/my notes.md`.', ['a.ts', 'src/b.ts', 'docs/my notes.md']],
  ['- **Files**: src/{a,b}.ts Makefile', ['src/{a,b}.ts', 'Makefile']],
  ['Files: a.js (new, small), app/(shop)/[id].tsx. Verify: open b.html', ['a.js', 'app/(shop)/[id].tsx']],
  ['**Files:**\n  - Create: `a.py`\n  - Modify: `b.py:12-30`', ['a.py', 'b.py']],
  ['- files:\n    - src\\a.ts\n  - Notes: see b.ts', ['src/a.ts']],
  ['Files: a.ts,\n  b.ts', ['a.ts', 'b.ts']],
  ['Files: src, **/*.md', ['src', '**/*.md']],
  ['Files: any that need lint/type fixes', []],
  ['Files: none', []],
  ['```\n  Files: a.ts\n  ```', []],
])('the claim of %j', async (text, claim) => {
  expect((await tasksIn('t.md', `- [ ] Task\n  ${text}\n`))[0].claim).toEqual(claim);
});
