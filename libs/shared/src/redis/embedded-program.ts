import { accessSync, constants } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { UserError } from '../errors.ts';
import { distFile } from '../package-root.ts';

const PROGRAMS = ['redis-server', 'valkey-server'];

export function findRedisServer(folders = usualFolders()): string {
  const found = folders.flatMap((folder) => PROGRAMS.map((program) => join(folder, program))).find(isExecutable);
  if (found) return found;
  const install = process.platform === 'darwin' ? 'brew install redis' : 'sudo apt-get install redis-server';
  throw new UserError(
    `Sluice needs ${PROGRAMS.join(' or ')}, and neither is on PATH. Install one, or use --redis URL:\n  ${install}`,
  );
}

/** `npm start` fills .tools only where the system has no Redis that will do. A relative folder could be anyone's. */
const usualFolders = (): string[] =>
  [distFile('../.tools/bin'), ...(process.env.PATH ?? '').split(delimiter)].filter((folder) => isAbsolute(folder));

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
