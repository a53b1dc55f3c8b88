import { expect, test } from 'vitest';
import { lines, markedText, statesOf, tasksIn } from './checkout.ts';

test('every key of a task is read, and unknown ones reach the prompt', async () => {
  const [, task] = await tasksIn(
    't.yaml',
    lines(
      'notes: Use pnpm',
      'tasks:',
      '  - {id: 1.10, title: Schema}',
      '  -',
      '  - id: api',
      '    Title: Add it',
      '    description: Well',
      '    dependsOn: [1.10, SCHEMA]',
      '    files: ./src/{a,b}.ts, test/',
      '    validate: npm test',
      '    priority: 0',
      '    verify: [{command: make, expect: ok}]',
    ),
  );
  expect(task).toMatchObject({
    id: 'api',
    title: 'Add it',
    body: 'Well\n\n### Verify\n\n- command: make\n  expect: ok',
    context: '### Notes\n\nUse pnpm',
    dependsOn: ['1.10'],
    claim: ['src/{a,b}.ts', 'test/'],
    validate: ['npm test'],
    priority: 0,
    location: 't.yaml:5',
  });
});

test('a state may be spelt in the usual ways', async () => {
  const states = [
    'completed: Yes',
    'done: true',
    'status: Done',
    'status: blocked',
    'completed: "false"',
    'completed:',
  ];
  const tasks = await tasksIn('t.yaml', lines(...states.map((state, index) => `- title: T${index}\n  ${state}`)));
  expect(statesOf(tasks)).toEqual(['done', 'done', 'done', 'held', 'open', 'open']);
});

test.each([
  ['- {title: A}', '- {completed: true, title: A}'],
  ['- title: A\n  completed: # later\n', '- title: A\n  completed: true # later\n'],
  ['- title: A\n  Done: "no"\n', '- title: A\n  Done: "true"\n'],
  ['- title: A\n  status: todo\n', '- title: A\n  status: done\n'],
  ['- title: >\n    A\n', '- completed: true\n  title: >\n    A\n'],
  ['- title: A # a\n  files:\n  - b\n', '- title: A # a\n  completed: true\n  files:\n  - b\n'],
  [
    'x: &x {completed: false}\ntasks:\n- <<: *x\n  title: A',
    'x: &x {completed: false}\ntasks:\n- <<: *x\n  title: A\n  completed: true',
  ],
  ['x: &x false\ntasks:\n- {title: A, completed: *x }', 'x: &x false\ntasks:\n- {title: A, completed: true }'],
])('marking %j', async (before, after) => {
  expect(await markedText('t.yaml', before)).toBe(after);
});

test('a mark that would reach another task through an anchor is refused', async () => {
  const shared = lines('- {title: A, completed: &no false}', '- {title: B, completed: *no }');
  await expect(markedText('t.yaml', shared, 'a')).rejects.toThrow(/t\.yaml:2.*shares its status/);
});

test('a half-written task does not stop the mark of another', async () => {
  expect(await markedText('t.yaml', lines('- title: A', '- {title: B, depends_on: later}'), 'a')).toContain(
    'A\n  completed: true',
  );
});

test("ralphy's groups are stages, and a task without one is free", async () => {
  const tasks = await tasksIn(
    't.yaml',
    lines('tasks:', ...['10', '2', '0', ''].map((group) => `- title: T${group}\n  parallel_group: ${group}`)),
  );
  expect(tasks.map((task) => task.stage?.index)).toEqual([10, 2, undefined, undefined]);
});
