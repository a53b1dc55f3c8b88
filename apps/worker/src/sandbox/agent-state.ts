import { existsSync, writeFileSync } from 'node:fs';
import { dirname, extname } from 'node:path';
import { hasCode } from '#shared/errors';
import { tryToMake } from './caches.ts';
import { isInside, type Rule, rulesFor } from './rules.ts';

/** An agent's own state is writable, except for its frozen parts. The paths are absolute. */
export function stateRules(state: string[], frozen: string[]): Rule[] {
  for (const path of state) if (!isFileName(path)) tryToMake(path);
  // An earlier lane could have put a link to anywhere at a path inside its own state.
  const outermost = state.filter((path) => !state.some((other) => other !== path && isInside(path, other)));
  const writable = rulesFor('write', outermost);
  const isInState = (path: string) =>
    writable.some((rule) => isInside(path, rule.path) || isInside(path, rule.spelled));
  for (const path of frozen) if (isInState(path) && !existsSync(path)) makeEmpty(path);
  return [...writable, ...rulesFor('read', frozen).filter(({ path }) => isInState(path))];
}

/** For a path that does not exist yet, the name is all there is to go by. */
const isFileName = (path: string) => !['', '.d'].includes(extname(path)) || /\/\.(env|\w+rc)$/.test(path);

/** Only what exists can be mounted read-only, and a lane must not be the one to create it. */
function makeEmpty(path: string): void {
  if (!tryToMake(isFileName(path) ? dirname(path) : path) || !isFileName(path)) return;
  try {
    writeFileSync(path, extname(path) === '.json' ? '{}\n' : '', { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (!hasCode(error, 'EEXIST', 'EROFS', 'EACCES')) throw error;
  }
}
