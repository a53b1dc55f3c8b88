/** One task, to be written in every format. */
export interface SampleTask {
  number: number;
  title: string;
  detail: string;
  isDone: boolean;
}

export interface Sample {
  name: string;
  format: string;
  source: string;
  write(tasks: SampleTask[]): Record<string, string>;
  /** Removes the status bytes, so that what is left has to survive marking. */
  withoutStatus(text: string): string;
}

const quote = JSON.stringify;
const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;
const box = (task: SampleTask) => (task.isDone ? '[x]' : '[ ]');
const withoutBoxes = (text: string) => text.replace(/(?<=^- )\[[ x]\]/gm, '');
const indented = (text: string) => text.replace(/^/gm, '  ');
const each = (tasks: SampleTask[], write: (task: SampleTask) => string) => tasks.map(write).join('');

const taskMasterTasks = (tasks: SampleTask[]) =>
  tasks.map((task) => ({
    id: task.number,
    title: task.title,
    details: task.detail,
    status: task.isDone ? 'done' : 'pending',
    dependencies: [],
    subtasks: [{ id: 1, title: 'Look first', status: 'review' }],
  }));

export const SAMPLES: Sample[] = [
  {
    name: 'Sluice YAML',
    format: 'sluice-yaml',
    source: 'tasks.yaml',
    write: (tasks) => ({
      'tasks.yaml': `# Our work\ntasks:\n${each(tasks, (task) => `  - title: ${quote(task.title)} # why\n    owner: ana\n    description: ${quote(task.detail)}\n${task.isDone ? '    completed: true\n' : ''}`)}`,
    }),
    withoutStatus: (text) => text.replace(/\r?\n {4}completed: true/g, ''),
  },
  {
    name: 'ralphy YAML',
    format: 'ralphy-yaml',
    source: 'tasks.yaml',
    write: (tasks) => ({
      'tasks.yaml': `tasks:\n${each(tasks, (task) => `- title: ${quote(task.title)}\n  completed: ${task.isDone} # set by the tool\n  parallel_group: 1\n  details: ${quote(task.detail)}\n`)}`,
    }),
    withoutStatus: (text) => text.replace(/(?<=^ {2}completed: )\w+/gm, ''),
  },
  {
    name: 'Markdown checklist',
    format: 'markdown',
    source: 'TODO.md',
    write: (tasks) => ({
      'TODO.md': `# Work\n\n<!-- keep me -->\n\n${each(tasks, (task) => `- ${box(task)} ${task.title}\n\n${indented(task.detail)}\n  - [ ] a step\n`)}`,
    }),
    withoutStatus: withoutBoxes,
  },
  {
    name: 'Markdown stories',
    format: 'markdown',
    source: 'PRD.md',
    write: (tasks) => ({
      'PRD.md': `# PRD\n\n## Stories\n\n${each(tasks, (task) => `### US-${task.number}: ${task.title}\n${task.detail}\n\n**Acceptance Criteria:**\n- [x] Builds\n- ${box(task)} Works\n- ${box(task)} Is tested\n\n`)}`,
    }),
    withoutStatus: withoutBoxes,
  },
  {
    name: 'spec-kit',
    format: 'spec-kit',
    source: 'specs/001-shop/tasks.md',
    write: (tasks) => ({
      'specs/001-shop/tasks.md': `# Tasks\n\n## Phase 1: Setup\n\n${each(tasks, (task) => `- ${box(task)} T00${task.number} [P] ${task.title}\n\n${indented(task.detail)}\n`)}`,
    }),
    withoutStatus: withoutBoxes,
  },
  {
    name: 'queue.md',
    format: 'queue-md',
    source: 'tasks/queue.md',
    write(tasks) {
      const status = (task: SampleTask) => (task.isDone ? 'done' : 'ready');
      const rows = each(tasks, (task) => `| \`T-2030-${task.number}\` | \`${status(task)}\` | Implementer |\n`);
      const sections = each(
        tasks,
        (task) =>
          `\n## T-2030-${task.number} — ${task.title}\n\n- Status: ${status(task)}\n\n### Goal\n\n${task.detail}\n`,
      );
      return {
        'tasks/queue.md': `# Queue\n\n## Ready Order\n\n| ID | Status | Owner role |\n|---|---|---|\n${rows}${sections}`,
      };
    },
    withoutStatus: (text) => text.replace(/(?<=^- Status: |\| `)(?:ready|done)/gm, ''),
  },
  {
    name: 'prd.json',
    format: 'prd-json',
    source: 'prd.json',
    write: (tasks) => ({
      'prd.json': json({
        project: 'Shop',
        userStories: tasks.map((task) => ({
          id: `US-${task.number}`,
          title: task.title,
          description: task.detail,
          acceptanceCriteria: [{ text: 'Works', passes: false }],
          priority: task.number,
          passes: task.isDone,
        })),
      }),
    }),
    withoutStatus: (text) => text.replace(/(?<=^ {6}"passes": )\w+/gm, ''),
  },
  ...[
    { name: 'legacy Task Master', source: 'tasks/tasks.json', wrap: (tasks) => ({ tasks }) },
    { name: 'tagged Task Master', source: '.taskmaster/tasks/tasks.json', wrap: (tasks) => ({ master: { tasks } }) },
  ].map(({ name, source, wrap }) => ({
    name,
    format: 'task-master',
    source,
    write: (tasks: SampleTask[]) => ({ [source]: json(wrap(taskMasterTasks(tasks))) }),
    withoutStatus: (text: string) => text.replace(/(?<="status": ")(?:pending|done)/g, ''),
  })),
  {
    name: 'Backlog.md',
    format: 'backlog-md',
    source: 'backlog',
    write: (tasks) => ({
      'backlog/config.yml': 'statuses: ["To Do", "In Progress", "Done"]\n',
      ...Object.fromEntries(
        tasks.map((task, index) => [
          `backlog/tasks/task-${task.number} - Work.md`,
          `---\nid: TASK-${task.number}\ntitle: ${quote(task.title)}\nstatus: ${task.isDone ? 'Done' : 'To Do'}\nteam: shop # ours\nordinal: ${index}\n---\n\n## Description\n\n${task.detail}\n`,
        ]),
      ),
    }),
    withoutStatus: (text) => text.replace(/(?<=^status: )(?:To Do|Done)/m, ''),
  },
  {
    name: 'beads',
    format: 'beads',
    source: '.beads/issues.jsonl',
    write: (tasks) => ({
      '.beads/issues.jsonl': each(tasks, ({ number, title, detail, isDone }) => {
        const updated_at = '2020-01-01T00:00:00Z';
        const state = isDone ? { status: 'closed', updated_at, closed_at: updated_at } : { status: 'open', updated_at };
        return `${quote({ id: `bd-${number}`, title, description: detail, issue_type: 'task', priority: 2, ...state })}\n`;
      }),
    }),
    withoutStatus: (text) => text.replace(/,"(?:status|updated_at|closed_at)":"[^"]*"/g, ''),
  },
];
