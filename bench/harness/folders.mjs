import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

export const PACKAGE_ROOT = join(import.meta.dirname, '../..');

/** Downloads, which stay from one benchmark to the next. */
export const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'sluice-bench');

let scratch;

/** A new folder that is gone when the benchmark ends. */
export function scratchFolder(name) {
  if (!scratch) {
    // Not the system's own temporary folder, which on macOS is too long for a socket.
    scratch = realpathSync(mkdtempSync('/tmp/sluice-bench-'));
    process.on('exit', () => remove(scratch));
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));
  }
  return mkdtempSync(join(scratch, `${name}-`));
}

export const remove = (folder) => spawnSync('rm', ['-rf', folder], { stdio: 'inherit' });

export function writeFiles(folder, files, mode) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, { mode });
  }
}
