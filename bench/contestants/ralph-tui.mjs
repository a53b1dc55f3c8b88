import { join } from 'node:path';
import { titleOf } from '../harness/tasks.mjs';

export const ralphTui = {
  name: 'ralph-tui',
  packages: { 'ralph-tui': '0.11.0', bun: '1.5.0' },
  promptIn: 'stdin',
  // Its prompt lists the whole backlog first.
  beforeTitle: 'Your Task: .*',
  agentCommits: false,
  files: ({ tasks }) => ({
    'prd.json': JSON.stringify({ name: 'bench', branchName: 'main', userStories: tasks.map(storyOf) }, null, 2),
    // By default it pauses between tasks.
    '.ralph-tui/config.toml':
      'configVersion = "2.1"\nagent = "claude"\niterationDelay = 0\nautoCommit = true\nmaxIterations = 0\n',
  }),
  command: (modules, { atOnce }) => [
    join(modules, '.bin/bun'),
    join(modules, '.bin/ralph-tui'),
    ...`run --prd prd.json --headless --no-setup --no-notify --parallel ${atOnce} --direct-merge`.split(' '),
  ],
};

const storyOf = (task) => ({ id: task.id, title: titleOf(task), priority: 1, passes: false });
