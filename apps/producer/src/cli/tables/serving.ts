import { type CommandEntry, BACKLOG } from '../command.ts';

export const SERVING: CommandEntry[] = [
  {
    usage: 'board',
    summary: 'Serve the live run page, and Bull Board at /queues',
    options: {
      '--port <n>': 'Listen on this port; 0 takes any free one (default: 4680)',
      '--host <address>': 'Listen on this address; any but loopback needs the printed token (default: 127.0.0.1)',
    },
    settings: BACKLOG,
    example: 'sluice board --port 8080',
    load: async () => (await import('../../commands/board.ts')).board,
  },
];
