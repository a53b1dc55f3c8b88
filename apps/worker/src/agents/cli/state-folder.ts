import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

export interface StateRules {
  /** Entries that a lane has to write: logins, conversations and caches. */
  data: RegExp;
  /** Entries that name code or instructions, and that a lane may not create either. */
  code: string[];
}

/**
 * A CLI's folder as the sandbox needs it. The user's own sessions run unconfined, and their settings can name a
 * script anywhere in this folder, so all that is not known to be data is frozen.
 */
export function stateFolder(folder: string, rules: StateRules): { state: string[]; frozen: string[] } {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const names = new Set([...rules.code, ...entriesOf(folder).filter((name) => !rules.data.test(name))]);
  return { state: [folder], frozen: [...names].map((name) => join(folder, name)) };
}

export function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
