import { type CommandEntry, JSON_FLAG, PLACE } from '../command.ts';

export const RUNNING: CommandEntry[] = [
  {
    usage: 'plan',
    summary: 'Show what would run, in what order, and why the rest would not',
    options: {
      ...JSON_FLAG,
      '--task <id...>': 'Plan only this task, and show its exact prompt',
      '--graph': 'Print the dependencies as Mermaid',
    },
    example: 'sluice plan --task api',
    load: async () => (await import('../../commands/plan.ts')).plan,
  },
  {
    usage: 'run',
    summary: 'Work through the backlog, or resume an interrupted run',
    options: {
      ...JSON_FLAG,
      '--task <id...>': 'Run only this task',
      '--detach': 'Go on in the background once the checks before the start have passed',
      '--dry-run': 'The same as `sluice plan`',
    },
    example: 'sluice run --max-iterations infinite -x 4',
    load: async () => (await import('../../commands/run.ts')).run,
  },
  {
    usage: 'worker',
    summary: "Serve this project's runs from any clone, until it is stopped",
    options: {},
    settings: [...PLACE, 'concurrency', 'lease_seconds', 'min_free_disk_mb'],
    example: 'SLUICE_REDIS_URL=rediss://:password@redis.example.com sluice worker -x 4',
    load: async () => (await import('../../commands/worker.ts')).worker,
  },
];
