import { describe, expect, test } from 'vitest';
import { checkout, isOneOf, lines, markedText, statesOf, tasksIn } from './checkout.ts';

describe('prd.json', () => {
  const read = (...userStories: object[]) => tasksIn('prd.json', JSON.stringify({ userStories }));

  test('is serial by priority without dependencies', async () => {
    const tasks = await read(
      { title: 'A', priority: 2 },
      { title: 'B' },
      { title: 'C', priority: 0 },
      { title: 'D', priority: 2 },
    );
    expect(tasks.map((task) => task.stage?.index)).toEqual([1, 3, 0, 2]);
  });

  test('is a graph once any story has dependsOn', async () => {
    const tasks = await read({ id: 1, title: 'A', blocked: true }, { id: 2, title: 'B', dependsOn: [1] });
    expect(tasks.map((task) => [task.stage, task.dependsOn])).toEqual([
      [undefined, []],
      [undefined, ['1']],
    ]);
    expect(statesOf(tasks)).toEqual(['held', 'open']);
  });

  test('gets a missing "passes" in its own layout', async () => {
    const story = (more: string) => `{"userStories": [{\n\t"title": "A"${more}\n}]}`;
    expect(await markedText('prd.json', story(''))).toBe(story(',\n\t"passes": true'));
  });
});

describe('Task Master', () => {
  const SOURCE = '.taskmaster/tasks/tasks.json';
  const task = (id: number | string, more = {}) => ({ id, title: `Task ${id}`, status: 'pending', ...more });
  const tagged = () =>
    checkout({ [SOURCE]: JSON.stringify({ master: { tasks: [task(1)] }, web: { tasks: [task(1), task(2)] } }) });

  test('reads statuses, priorities, subtasks, and dependencies on subtasks', async () => {
    const subtasks = [
      { id: 1, title: 'First', status: 'done' },
      { id: 1.2, title: 'Second', details: 'In depth' },
    ];
    const list = [
      task('1', { subtasks, priority: 'high' }),
      task(2, { status: 'cancelled', dependencies: ['1.1'] }),
      task(3, { status: 'completed', dependencies: [99] }),
      task(4, { dependencies: [1.2, '2'] }),
    ];
    const tasks = await tasksIn('tasks.json', JSON.stringify({ tasks: list }));
    expect(statesOf(tasks)).toEqual(['open', 'held', 'done', 'open']);
    expect(tasks.map((it) => it.dependsOn)).toEqual([[], [], [], ['1', '2']]);
    expect(tasks[0].priority).toBeLessThan(tasks[1].priority!);
    expect(tasks[0].body).toContain('In depth');
  });

  test('takes the given tag, or the current one, or master', async () => {
    const folder = tagged();
    expect((await folder.load()).tasks).toHaveLength(1);
    folder.write({ '.taskmaster/state.json': '{"currentTag": "web"}' });
    expect((await folder.load()).tasks).toHaveLength(2);
    expect((await folder.load(undefined, 'master')).tasks).toHaveLength(1);
    await expect(folder.load(undefined, 'wbe')).rejects.toThrow('one of: master, web');
  });

  test('marks the tag that ran, whichever is current by then', async () => {
    const folder = tagged();
    await folder.mark(SOURCE, isOneOf((await folder.load(undefined, 'web')).tasks));
    expect(statesOf((await folder.load(undefined, 'web')).tasks)).toEqual(['done', 'done']);
    expect(statesOf((await folder.load(undefined, 'master')).tasks)).toEqual(['open']);
  });
});

describe('Backlog.md', () => {
  const file = (id: string, ...keys: string[]) =>
    lines('---', `id: ${id}`, `title: Task ${id}`, ...keys, '---', `About ${id}`);

  test('follows old prefixes, completed tasks and parents', async () => {
    const { tasks, paths, warnings } = await checkout({
      'backlog/completed/a.md': file('SHOP-1'),
      'backlog/tasks/b.md': file('SHOP-10', 'status: To Do', 'assignee: @ana', 'dependencies: [task-01]'),
      'backlog/tasks/c.md': file('SHOP-10.1', 'status: To Do', 'parent_task_id: shop-10'),
      'backlog/tasks/d.md': file(
        'SHOP-10.2',
        'status: In Progress',
        'parent_task_id: shop-10',
        'dependencies: [SHOP-10]',
      ),
      'backlog/tasks/e.md': file('SHOP-2', 'status: To Do', 'dependencies: [DRAFT-1]'),
      'backlog/tasks/readme.md': 'Tasks live here.',
    }).load('backlog/tasks');
    expect(tasks.map((task) => `${task.id} ${task.status.state}`)).toEqual([
      'SHOP-1 done',
      'SHOP-2 held',
      'SHOP-10 open',
      'SHOP-10.1 open',
      'SHOP-10.2 held',
    ]);
    expect(tasks[2]).toMatchObject({ dependsOn: ['SHOP-1'], after: ['SHOP-10.1'] });
    expect(tasks[3].context).toContain('About SHOP-10');
    expect(paths).toEqual(['backlog/tasks', 'backlog/completed']);
    expect(warnings).toEqual([expect.stringContaining('DRAFT-1')]);
  });

  test('names a damaged file: as an error among the tasks, and as a warning among the completed', async () => {
    const folder = checkout({
      'backlog/tasks/a.md': file('T-1'),
      'backlog/completed/b.md': file('T-2', '\tlabels: x'),
    });
    expect(await folder.load()).toMatchObject({
      tasks: [{ id: 'T-1' }],
      warnings: [expect.stringContaining('b.md:4')],
    });
    folder.write({ 'backlog/tasks/c.md': file('T-3', '\tlabels: x') });
    await expect(folder.load()).rejects.toThrow(/tasks\/c\.md:4: this is not valid YAML/);
  });

  test('takes its folder and its statuses from the configuration', async () => {
    const folder = checkout({
      'backlog.config.yml': lines('backlog_directory: work', 'statuses: [Neu, Läuft, "Fertig: ja"]'),
      'work/tasks/a.md': file('T-1', "status: 'Neu'"),
      'work/tasks/b.md': file('T-2', 'status: Läuft'),
    });
    expect(statesOf((await folder.load()).tasks)).toEqual(['open', 'held']);
    await folder.mark('work', (task) => task.id === 'T-1');
    expect(folder.read('work/tasks/a.md')).toBe(file('T-1', 'status: "Fertig: ja"'));
  });
});

describe('beads', () => {
  const issue = (id: string, more = {}, links: Record<string, string> = {}) =>
    JSON.stringify({
      id,
      title: id,
      status: 'open',
      dependencies: Object.entries(links).map(([depends_on_id, type]) => ({ depends_on_id, type })),
      ...more,
    });

  test("passes a parent's blockers down, and holds what is not work", async () => {
    const tasks = await tasksIn(
      'i.jsonl',
      lines(
        '{"_schema":"beads-jsonl/1"}',
        '{"_type":"memory","key":"a","value":"b"}',
        issue('gone', { status: 'tombstone' }),
        issue('1e3', {}, { gone: 'blocks', epic: 'related' }),
        issue('epic', { issue_type: 'epic', description: 'The aim' }, { '1e3': 'blocks', child: 'blocks' }),
        issue('child', {}, { epic: 'parent-child' }),
        issue('later', { defer_until: '2999-01-01T00:00:00Z' }),
        issue('foreign', {}, { 'external:web:login': 'blocks' }),
      ),
    );
    expect(statesOf(tasks)).toEqual(['open', 'held', 'open', 'held', 'held']);
    expect(tasks[0].dependsOn).toEqual([]);
    expect(tasks[2]).toMatchObject({
      dependsOn: ['1e3'],
      context: expect.stringContaining('The aim'),
      location: 'i.jsonl:6',
    });
  });

  test('is closed with closed_at and a later updated_at, as an import needs', async () => {
    const updated_at = '2999-01-01T01:00:00.900+01:00';
    const closed = JSON.parse(await markedText('i.jsonl', issue('a', { updated_at })));
    expect(closed).toMatchObject({ status: 'closed', closed_at: closed.updated_at });
    expect(Date.parse(closed.updated_at) - Date.parse(updated_at)).toBeGreaterThanOrEqual(1000);
  });
});
