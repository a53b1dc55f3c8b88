import { closeSync, existsSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs';
import { hasCode } from '#shared/errors';
import type { LiveProcess } from './live-process.ts';
import { marksIn } from './marks.ts';

/** Past this many, listing /proc is cheaper than trying each pid. */
const MOST_PIDS_TO_TRY = 500;
const MOST_PASSES = 5;

/** Linux hands out pids in rising order, so whatever a young lane started has one of the few after its own. */
export function readProcFolder(since?: number): LiveProcess[] {
  const found: LiveProcess[] = [];
  let first = since;
  let last = newestPid();
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    found.push(...pidsBetween(first, last).flatMap((pid) => describe(pid) ?? []));
    // A daemon may have forked and left while we read, so look at what is new since.
    first = last + 1;
    last = newestPid();
    if (last === first - 1) break;
  }
  return found;
}

function pidsBetween(first: number | undefined, last: number): number[] {
  if (first === undefined || last < first || last - first > MOST_PIDS_TO_TRY) {
    return readdirSync('/proc').map(Number).filter(Boolean);
  }
  return Array.from({ length: last - first + 1 }, (_, index) => first + index).filter((pid) =>
    existsSync(`/proc/${pid}`),
  );
}

const newestPid = () => Number(readLine('/proc/loadavg').split(' ')[4]);

function describe(pid: number): LiveProcess | undefined {
  const stat = unlessGone(() => readLine(`/proc/${pid}/stat`));
  if (!stat) return undefined;
  // Numbered as in proc(5). Field 2, the name, may hold spaces and brackets.
  const fields = ['', '', ...stat.slice(stat.lastIndexOf(')')).split(' ')];
  const field = (number: number) => Number(fields[number]);
  const isDead = /[ZX]/.test(fields[3] ?? '') && field(20) <= 1;
  const isThread = field(38) === -1;
  if (isDead || isThread) return undefined;

  const hasMemory = field(23) > 0;
  const environment = hasMemory ? unlessGone(() => readFileSync(`/proc/${pid}/environ`, 'utf8')) : undefined;
  const isTrulyEmpty = field(51) > 0 && field(50) === field(51);
  const marks = environment === '' && !isTrulyEmpty ? undefined : marksIn(environment ?? '');
  return { pid, parent: field(4), session: field(6), marks };
}

const line = Buffer.alloc(2048);

/** Cheaper than readFileSync, which has to guess the size of these files. */
function readLine(path: string): string {
  const file = openSync(path, 'r');
  try {
    return line.toString('latin1', 0, readSync(file, line));
  } finally {
    closeSync(file);
  }
}

/** A process can end at any moment, and another user's environment is closed to us. */
function unlessGone(read: () => string): string | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ESRCH', 'EACCES', 'EPERM')) return undefined;
    throw error;
  }
}
