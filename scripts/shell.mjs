import { spawnSync } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { delimiter, dirname, resolve } from 'node:path';

export const root = dirname(import.meta.dirname);

/** On stderr, because `npm pack` and `npm test -- --reporter json` own stdout. */
export const say = (text) => console.error(`sluice: ${text}`);

export function fail(text) {
  say(text);
  process.exit(1);
}

/** Runs an installer where the user can see it, and returns whether it worked. */
export const attempt = ([program, ...args], env = {}) =>
  spawnSync(program, args, { cwd: root, stdio: ['inherit', 2, 2], env: { ...process.env, ...env } }).status === 0;

/** What a program prints, or undefined if it fails. */
export function outputOf([program, ...args]) {
  const { status, stdout } = spawnSync(program, args, { encoding: 'utf8' });
  return status === 0 ? stdout : undefined;
}

export function which(name) {
  const candidates = (process.env.PATH ?? '').split(delimiter).map((folder) => resolve(folder, name));
  return candidates.find((path) => {
    try {
      accessSync(path, constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}
