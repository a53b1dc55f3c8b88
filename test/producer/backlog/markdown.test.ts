import { describe, expect, test } from 'vitest';
import { checkout, lines, loadFile, markedText, statesOf, tasksIn } from './checkout.ts';

const read = (...texts: string[]) => tasksIn('t.md', lines(...texts));
const titlesIn = async (...texts: string[]) => (await read(...texts)).map((task) => task.title);

describe('checklists', () => {
  test('take boxes as people type them', async () => {
    const tasks = await read(
      '* [X] A',
      '+ [] B',
      '1. [ ]C',
      '',
      '-\u00a0[\u00a0]\u00a0D',
      '- [~] E',
      '- [x](link)',
      '- [ ]',
    );
    expect(tasks.map((task) => `${task.title} ${task.status.state}`)).toEqual([
      'A done',
      'B open',
      'C open',
      'D open',
      'E held',
    ]);
  });

  test('leave out boxes in fences, comments, criteria and non-goals', async () => {
    const titles = await titlesIn(
      '```',
      '- [ ] no',
      '```',
      '<!--',
      '- [ ] no',
      '-->',
      '## Work',
      '- [ ] One',
      '',
      '**Acceptance criteria:**',
      '- [ ] no',
      '',
      'More:',
      '- [ ] Two',
      '## ✅ Acceptance Criteria',
      '### Speed',
      '- [ ] no',
      '## Non-Goals',
      '- [ ] no',
      '## Acceptance criteria editor',
      '- [ ] Three',
    );
    expect(titles).toEqual(['One', 'Two', 'Three']);
  });

  test.each([['-[ ] B'], ['```\n- [ ] B'], ['> - [ ] B']])('warn that %j is not read as a box', async (text) => {
    expect((await loadFile('t.md', `- [ ] A\n\n${text}\n`)).warnings).toEqual([expect.stringMatching(/^t\.md:[34]: /)]);
  });

  test('give a task its nested text, and the prose around it', async () => {
    const [task] = await read(
      '# Shop',
      'Use pnpm.',
      '## API',
      'REST only.',
      '- Orders',
      '  - [ ] Create',
      '    - [ ] with lines',
      '  - [ ] List',
      '## Web',
      'React.',
      '- [ ] Page',
      '## Notes',
      'Be brief.',
    );
    expect(task).toMatchObject({ title: 'Create', body: '- [ ] with lines', location: 't.md:6' });
    expect(task.context).toBe('# Shop\nUse pnpm.\n\n## Notes\nBe brief.\n\n## API\nREST only.\n\n- Orders');
  });

  test('point to the file for very long prose', async () => {
    const [task] = await read('Words.\n'.repeat(10_000), '- [ ] A');
    expect(task.context.length).toBeLessThan(17_000);
    expect(task.context).toContain('The rest is in t.md');
  });

  test('turn phases into stages, and sequential groups into chains that skip done tasks', async () => {
    const tasks = await read(
      '## Phase 2: Later',
      '### Sequential: Core',
      '- [ ] A',
      '- [x] B',
      '- [ ] C',
      '### Parallel',
      '- [ ] D',
      '## Phase 1',
      '- [ ] E',
      '## Stepping stones',
      '- [ ] F',
    );
    expect(tasks.map((task) => task.stage?.index)).toEqual([1, 1, 1, 1, 0, undefined]);
    expect(tasks.map((task) => task.after)).toEqual([[], ['a'], ['a'], [], [], []]);
  });

  test('follow "Depends on" by title or number', async () => {
    const { tasks, warnings } = await loadFile(
      't.md',
      lines(
        '- [ ] 1.1 Schema',
        '- [ ] Cut and paste',
        '  Depends on: none',
        '- [ ] C',
        '  - **Depends on**: Task 1.1, legal',
        '- [ ] D',
        '  Depends on: Cut and paste',
      ),
    );
    expect(tasks.map((task) => task.dependsOn)).toEqual([[], [], ['1-1-schema'], ['cut-and-paste']]);
    expect(warnings).toEqual([expect.stringContaining('"legal"')]);
  });
});

describe('stories', () => {
  const prd = lines(
    '# PRD',
    '### US-001: One',
    '- [x] a',
    '- [ ] b',
    '### Task 2: Two',
    '#### Acceptance Criteria',
    '- [ ] c',
    '### [ ] US-003: Three',
    '**Depends on:** US-001 (not US-009)',
    '- [ ] d',
    '## Chores',
    '- [ ] Tidy',
  );

  test('are one task each', async () => {
    const tasks = await tasksIn('t.md', prd);
    expect(tasks.map((task) => task.id)).toEqual(['US-001', 'task-2-two', 'US-003', 'tidy']);
    expect(tasks[2].dependsOn).toEqual(['US-001']);
  });

  test('are marked by their own box, or else by their criteria', async () => {
    expect(await markedText('t.md', prd, 'US-001', 'US-003')).toBe(
      prd.replace('[ ] b', '[x] b').replace('[ ] US', '[x] US'),
    );
  });
});

describe('spec-kit', () => {
  test('runs each run of [P] tasks as one stage, and every other task alone', async () => {
    const folder = checkout({
      'specs/1/spec.md': '',
      'specs/1/plan.md': '',
      'specs/1/tasks.md': lines(
        '## Phase 1',
        '- [ ] T001 A',
        '- [ ] T002 [P] B',
        '- [ ] **T003** [US1] [P] C',
        '## Phase 2',
        '- [ ] T004a [P] D',
        '- [ ] T005 Build the service that joins the two models together, in',
        '  src/a.py (depends on T002, T003)',
        '- [ ] T006 F',
        '## Done When',
        '- [ ] All pass',
      ),
    });
    const { tasks, warnings } = await folder.load();
    expect(tasks.map((task) => `${task.id}:${task.stage?.index}`).join(' ')).toBe(
      'T001:0 T002:1 T003:1 T004a:2 T005:3 T006:4',
    );
    expect(tasks[2].title).toBe('[US1] C');
    expect(tasks[4]).toMatchObject({ title: expect.stringContaining('in src/a.py'), dependsOn: ['T002', 'T003'] });
    expect(tasks[0].context).toContain('specs/1/spec.md, specs/1/plan.md');
    expect(warnings).toEqual([]);
  });

  test('warns of a box without an id among its tasks', async () => {
    expect((await loadFile('t.md', lines('- [ ] T001 A', '- [ ] B'))).warnings).toEqual([
      expect.stringContaining('t.md:2'),
    ]);
  });
});

describe('queue.md', () => {
  const queue = lines(
    '## Ready Order',
    '| ID | Status | Why |',
    '|-|-|-|',
    '| T-2030-2 | `todo` | a \\| b |',
    '| T-2030-1 | Ready | |',
    '| T-2030-3 | ready | |',
    '',
    '## T-2030-1 — One',
    '- Status: ready (since May)',
    '- Depends on: T-2030-2',
    '### Validation Commands',
    '```sh',
    '# first',
    '$ make a \\',
    '  b',
    '',
    'python -c "',
    'print(1)"',
    "cat <<'END'",
    'x',
    'END',
    '```',
    '### Handoff Notes',
    '```',
    '## T-2030-9 — Not a task',
    '- Status: ready',
    '```',
    '## T-2030-2 — Two',
    '- **Status:** ready',
    '## T-2030-3 — Three',
    '- Status: blocked',
    '## T-2030-4 — Four',
    '- Status: in_progress',
  );

  test('takes tasks in row order, and holds one whose two statuses disagree', async () => {
    const tasks = await tasksIn('q.md', queue);
    expect(tasks.map((task) => task.title)).toEqual(['Two', 'One', 'Three', 'Four']);
    expect(statesOf(tasks)).toEqual(['open', 'open', 'held', 'held']);
    expect(tasks[2].status).toMatchObject({ why: 'the table says ready, but its section says blocked' });
    expect(tasks[0].body).toContain('Why: a | b');
    expect(tasks[1].dependsOn).toEqual(['T-2030-2']);
    expect(tasks[1].validate).toEqual(['make a b', 'python -c "\nprint(1)"', "cat <<'END'\nx\nEND"]);
  });

  test('is marked in the table and in the section', async () => {
    expect(await markedText('q.md', queue, 'T-2030-1')).toBe(
      queue.replace('| Ready |', '| done |').replace('ready (since', 'done (since'),
    );
  });
});
