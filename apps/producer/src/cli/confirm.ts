import { createInterface } from 'node:readline/promises';

/** Asks on the terminal. Anything but yes is no. */
export async function confirm(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    return /^\s*y(es)?\s*$/i.test(await terminal.question(`${question} [y/N] `).catch(() => ''));
  } finally {
    terminal.close();
  }
}
