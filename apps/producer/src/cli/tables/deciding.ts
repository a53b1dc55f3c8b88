import { type CommandEntry, BACKLOG, JSON_FLAG, PLACE } from '../command.ts';

export const DECIDING: CommandEntry[] = [
  {
    usage: 'pause',
    summary: 'Start no new task; those in flight go on',
    options: JSON_FLAG,
    settings: PLACE,
    example: 'sluice pause',
    load: async () => (await import('../../commands/steer.ts')).pause,
  },
  {
    usage: 'resume',
    summary: 'Go on after a pause',
    options: JSON_FLAG,
    settings: PLACE,
    example: 'sluice resume',
    load: async () => (await import('../../commands/steer.ts')).resume,
  },
  {
    usage: 'stop',
    summary: 'End the run once the tasks in flight have finished',
    options: { ...JSON_FLAG, '--now': 'Cancel the tasks in flight; their work is saved' },
    settings: PLACE,
    example: 'sluice stop --now',
    load: async () => (await import('../../commands/steer.ts')).stop,
  },
  {
    usage: 'retry [tasks...]',
    summary: 'Make deferred or skipped tasks ready again',
    options: {
      ...JSON_FLAG,
      '--all': 'Every deferred task',
      '--note <text>': 'Tell the agent this, such as the answer to its question',
    },
    settings: BACKLOG,
    example: 'sluice retry api --note "Use Postgres"',
    load: async () => (await import('../../commands/triage.ts')).retry,
  },
  {
    usage: 'skip <task>',
    summary: 'Set a task aside until `sluice retry`',
    options: { ...JSON_FLAG, '--done': 'Count it as done, so that its dependants can start' },
    settings: BACKLOG,
    example: 'sluice skip api --done',
    load: async () => (await import('../../commands/triage.ts')).skip,
  },
  {
    usage: 'pick <task> <number>',
    summary: "Choose one of a team's candidates, for the live or next run to land",
    options: JSON_FLAG,
    settings: BACKLOG,
    example: 'sluice pick api 2',
    load: async () => (await import('../../commands/triage.ts')).pick,
  },
  {
    usage: 'ship',
    summary: 'Merge the result branch into your branch',
    options: {
      ...JSON_FLAG,
      '-y, --yes': 'Do not ask first',
      '--pr': 'Push the result branch and open a pull request instead',
    },
    settings: BACKLOG,
    example: 'sluice ship --pr',
    load: async () => (await import('../../commands/ship.ts')).ship,
  },
];
