import { rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Task } from '../../../apps/producer/src/backlog/backlog.ts';
import { checkout, isOneOf, statesOf } from './checkout.ts';
import { SAMPLES, type SampleTask } from './samples.ts';

const TASKS: SampleTask[] = [
  { number: 1, title: 'Add the schema', detail: 'Orders have lines.', isDone: true },
  { number: 2, title: '주문 API 추가', detail: 'Return 201.\nFiles: `./src/api/**`, test/api.ts (new)', isDone: false },
  { number: 3, title: 'Write the guide', detail: 'Keep it short.', isDone: false },
];

const SAVED_AS: Record<string, (text: string) => string> = {
  LF: (text) => text,
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'a BOM and CRLF': (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
  'no final newline': (text) => text.trimEnd(),
  'blank lines around it': (text) => `\n${text}\n\n`,
};

const saved = (files: Record<string, string>, save: (text: string) => string) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path, save(text)]));

const namesOf = (tasks: Task[]) => tasks.map(({ id, identity }) => ({ id, identity }));

const words = fc.constantFrom(
  'fix',
  'Café',
  '한글',
  '😀',
  '"done"',
  'status: x',
  '[ ]',
  '$&',
  '\\',
  'a|b',
  '#7',
  "it's",
  '{x}',
);
const phrase = fc.array(words, { maxLength: 4 }).map((picked) => ['Do', ...picked, 'now'].join(' '));
const backlogs = fc
  .array(fc.record({ title: phrase, detail: phrase, isDone: fc.boolean(), isPicked: fc.boolean() }), {
    minLength: 1,
    maxLength: 6,
  })
  .map((tasks) => tasks.map((task, index) => ({ ...task, number: index + 1 })));

describe.each(SAMPLES)('$name', (sample) => {
  test('is found in its usual place and read', async () => {
    const backlog = await checkout(sample.write(TASKS)).load();
    expect(backlog).toMatchObject({ source: sample.source, format: sample.format, warnings: [] });
    expect(backlog.tasks.map((task) => task.title)).toEqual(TASKS.map((task) => task.title));
    expect(statesOf(backlog.tasks)).toEqual(['done', 'open', 'open']);
    expect(backlog.tasks.map((task) => task.claim)).toEqual([[], ['src/api/**', 'test/api.ts'], []]);
    expect(backlog.tasks[2].body).toContain('Keep it short.');
    expect(backlog.tasks[2].body + backlog.tasks[2].context).not.toContain('Orders have lines.');
    expect(backlog.tasks[2].location).toMatch(/:\d+$/);
    expect(backlog.tasks[2].location.startsWith(backlog.paths[0])).toBe(true);
  });

  test.each(Object.keys(SAVED_AS))('reads the same when saved with %s', async (way) => {
    const read = async (files: Record<string, string>) =>
      (await checkout(files).load()).tasks.map((task) => ({ ...task, location: '' }));
    expect(await read(saved(sample.write(TASKS), SAVED_AS[way]))).toEqual(await read(sample.write(TASKS)));
  });

  test('keeps a task recognisable when others are added, edited or moved', async () => {
    const before = await checkout(sample.write(TASKS)).load();
    const added = { number: 4, title: 'New', detail: 'Added later.', isDone: false };
    const after = await checkout(sample.write([TASKS[2], added, { ...TASKS[0], title: 'Renamed' }, TASKS[1]])).load();
    expect(namesOf(after.tasks)).toEqual(expect.arrayContaining(namesOf(before.tasks.slice(1))));
  });

  test('does not take a rewritten task for the old one', async () => {
    const before = await checkout(sample.write(TASKS)).load();
    const after = await checkout(sample.write(TASKS.with(2, { ...TASKS[2], detail: 'Make it long.' }))).load();
    expect(after.tasks.map(isOneOf(before.tasks))).toEqual([true, true, false]);
  });

  test('marks two finished tasks while the user adds a third', async () => {
    const folder = checkout(sample.write(TASKS));
    const finished = (await folder.load()).tasks.slice(1);
    const edited = sample.write([{ number: 9, title: 'Urgent', detail: 'Typed at night.', isDone: false }, ...TASKS]);
    folder.write(edited);
    expect(namesOf(await folder.mark(sample.source, isOneOf(finished)))).toEqual(namesOf(finished));
    expect(statesOf((await folder.load()).tasks)).toEqual(['open', 'done', 'done', 'done']);
    for (const [path, text] of Object.entries(edited)) {
      expect(sample.withoutStatus(folder.read(path))).toBe(sample.withoutStatus(text));
    }
  });

  test('marking changes the state of the marked tasks and nothing else', async () => {
    const folder = checkout();
    const property = fc.asyncProperty(backlogs, fc.constantFrom(...Object.values(SAVED_AS)), async (tasks, save) => {
      const files = saved(sample.write(tasks), save);
      rmSync(join(folder.root, sample.source), { recursive: true, force: true });
      folder.write(files);
      const before = (await folder.load()).tasks;
      expect(before.map((task) => task.title)).toEqual(tasks.map((task) => task.title));
      const isPicked = isOneOf(before.filter((_, index) => tasks[index].isPicked));
      await folder.mark(sample.source, isPicked);

      const after = (await folder.load()).tasks;
      expect(namesOf(after)).toEqual(namesOf(before));
      expect(statesOf(after)).toEqual(tasks.map((task) => (task.isDone || task.isPicked ? 'done' : 'open')));
      for (const [path, text] of Object.entries(files)) {
        expect(sample.withoutStatus(folder.read(path))).toBe(sample.withoutStatus(text));
        if (text.includes('\r\n')) expect(folder.read(path)).not.toMatch(/(?<!\r)\n/);
      }
      expect(await folder.mark(sample.source, isPicked)).toEqual([]);
    });
    await fc.assert(property, { seed: 7, numRuns: 30 });
  });

  test('gives a context that does not grow with the backlog', async () => {
    const contextAmong = async (count: number) => {
      const tasks = Array.from({ length: count }, (_, index) => ({ ...TASKS[2], number: index + 1 }));
      return (await checkout(sample.write(tasks)).load()).tasks[0].context;
    };
    expect(await contextAmong(40)).toBe(await contextAmong(2));
  });

  test('says so when it has no tasks', async () => {
    await expect(checkout(sample.write([])).load(sample.source)).rejects.toThrow(/has no tasks\. Sluice looked for/);
  });
});
