import { type CommandEntry, BACKLOG, JSON_FLAG } from '../command.ts';

export const WATCHING: CommandEntry[] = [
  {
    usage: 'status',
    summary: 'Show the live run, or the last one',
    options: JSON_FLAG,
    settings: BACKLOG,
    example: 'sluice status --json',
    load: async () => (await import('../../commands/status.ts')).status,
  },
  {
    usage: 'gate-evidence <task>',
    summary: "Print why a task's work may or may not land",
    options: { ...JSON_FLAG, '--run-validation': 'Validate that work again, in a slot' },
    example: 'sluice gate-evidence api --run-validation',
    load: async () => (await import('../../commands/gate-evidence.ts')).gateEvidence,
  },
];
