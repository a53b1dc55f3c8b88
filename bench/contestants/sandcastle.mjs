import { join } from 'node:path';
import { titleOf } from '../harness/tasks.mjs';

const branchOf = ({ id }) => `task/${id}`;

/** A library, so a small program drives it. It leaves a branch for each task and merges nothing. */
export const sandcastle = {
  name: 'sandcastle',
  packages: { '@ai-hero/sandcastle': '0.13.0' },
  promptIn: 'stdin',
  agentCommits: true,
  files: ({ tasks }) => ({
    'tasks.json': JSON.stringify(tasks.map((task) => ({ branch: branchOf(task), prompt: titleOf(task) }))),
  }),
  command: (modules, { atOnce }) => [
    process.execPath,
    join(import.meta.dirname, 'sandcastle-pool.mjs'),
    join(modules, '@ai-hero/sandcastle'),
    String(atOnce),
  ],
  refs: ({ tasks }) => tasks.map(branchOf),
};
