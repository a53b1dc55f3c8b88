import { type CommandEntry, BACKLOG, JSON_FLAG, PLACE } from '../command.ts';

const RUN_FLAG = { '--run <id>': 'An earlier run, from `sluice runs`; any part of its id that is unique' };

export const WATCHING: CommandEntry[] = [
  {
    usage: 'status',
    summary: 'Show the live run, or the last one',
    options: {
      ...JSON_FLAG,
      '--markdown': 'Print the summary as Markdown',
      '-w, --watch': 'Follow the live run until it ends',
      ...RUN_FLAG,
    },
    settings: BACKLOG,
    example: 'sluice status --watch',
    load: async () => (await import('../../commands/status.ts')).status,
  },
  {
    usage: 'logs [task]',
    summary: "Print what a task's agents and checks wrote",
    options: {
      ...JSON_FLAG,
      '-f, --follow': 'Go on until the task or the run ends',
      '-n, --tail <lines>': 'Start this many lines before the end',
      '--landings': 'The log of landings and of the check before the start, instead of a task',
    },
    settings: PLACE,
    example: 'sluice logs api -f',
    load: async () => (await import('../../commands/logs.ts')).logs,
  },
  {
    usage: 'show <task>',
    summary: "Show a task's verdicts, validation, lanes, cost and diff",
    options: {
      ...JSON_FLAG,
      '--candidate <number>': "Show the work of one of a team's candidates",
      '--stat': 'List the changed files, without the diff',
      ...RUN_FLAG,
    },
    settings: PLACE,
    example: 'sluice show api --stat',
    load: async () => (await import('../../commands/show.ts')).show,
  },
  {
    usage: 'runs',
    summary: 'List the runs of this project, newest first',
    options: JSON_FLAG,
    settings: PLACE,
    example: 'sluice runs --json',
    load: async () => (await import('../../commands/runs.ts')).runs,
  },
  {
    usage: 'gate-evidence <task>',
    summary: "Print why a task's work may or may not land",
    options: { ...JSON_FLAG, '--run-validation': 'Validate that work again, in a slot' },
    example: 'sluice gate-evidence api --run-validation',
    load: async () => (await import('../../commands/gate-evidence.ts')).gateEvidence,
  },
];
