import { join } from 'node:path';
import { stringify } from 'yaml';
import { titleOf } from '../harness/tasks.mjs';

export const ralphy = {
  name: 'ralphy',
  packages: { 'ralphy-cli': '4.7.2' },
  promptIn: 'arguments',
  agentCommits: true,
  // Only the tasks of one group run in parallel.
  files: ({ tasks }) => ({
    'tasks.yaml': stringify({
      tasks: tasks.map((task) => ({ title: titleOf(task), completed: false, parallel_group: 1 })),
    }),
  }),
  command: (modules, { atOnce }) => [
    join(modules, '.bin/ralphy'),
    ...`--yaml tasks.yaml --parallel --max-parallel ${atOnce} --no-browser`.split(' '),
  ],
};
