import { type CommandEntry, JSON_FLAG } from '../command.ts';

export const SETTING_UP: CommandEntry[] = [
  {
    usage: 'init',
    summary: 'Write a short sluice.yaml from what the repository shows',
    options: { ...JSON_FLAG, '--dry-run': 'Print the file, and write nothing' },
    settings: ['tasks', 'tasks_tag', 'allow_commands'],
    example: 'sluice init --tasks docs/plan.md',
    load: async () => (await import('../../commands/init.ts')).init,
  },
  {
    usage: 'doctor',
    summary: 'Prove all that a run depends on, at no model cost',
    options: { ...JSON_FLAG, '--test-notify': 'Also send a test notification' },
    example: 'sluice doctor --max-iterations infinite',
    load: async () => (await import('../../commands/doctor.ts')).doctor,
  },
  {
    usage: 'clean',
    summary: 'Remove idle slots and old logs, never unlanded work',
    options: { ...JSON_FLAG, '--keep-days <n>': 'Keep the logs of this many days (default: 7)' },
    settings: ['project', 'home'],
    example: 'sluice clean --keep-days 0',
    load: async () => (await import('../../commands/clean.ts')).clean,
  },
];
