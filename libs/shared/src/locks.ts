import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, UserError } from './errors.ts';
import { isProvablyDead, isVisible, parseProcessId, thisProcess } from './process-id.ts';

export { isProvablyDead, type ProcessId, processIdSchema, thisProcess } from './process-id.ts';

/*
 * A lock is a folder with one file in it, which names the holder. It is taken by renaming a prepared folder onto the
 * path, which the system allows only while the path is missing or empty. A dead holder is evicted by deleting its own
 * uniquely named file, so two processes that evict at once cannot remove each other's lock.
 *
 * A holder that we can see keeps its lock however long it is frozen. One that we cannot see, such as a container's
 * earlier life on the same volume, keeps it for as long as it goes on touching that file.
 */
const TOUCH_MS = 1000;
const UNSEEN_HOLDER_MS = 10_000;

const lastInLine = new Map<string, Promise<unknown>>();

/** Runs `work` while no other caller, in any process, holds `path`. It is not re-entrant. */
export async function withLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  const lock = resolve(path);
  const result = (lastInLine.get(lock) ?? Promise.resolve()).then(async () => {
    const release = await waitFor(lock);
    try {
      return await work();
    } finally {
      release();
    }
  });
  const turn = result.catch(() => {});
  lastInLine.set(lock, turn);
  await turn;
  if (lastInLine.get(lock) === turn) lastInLine.delete(lock);
  return result;
}

export type NumberClaim = { number: number; release(): void };

/** The lowest number in `folder` that no live process holds, this one included. */
export async function claimFirstFree(folder: string): Promise<NumberClaim> {
  for (let number = 0; ; number++) {
    const claim = await claimNumber(folder, number);
    if (claim) return claim;
  }
}

export async function claimNumber(folder: string, number: number): Promise<NumberClaim | undefined> {
  const release = tryLock(resolve(folder, `${number}.lock`));
  return release && { number, release };
}

/** A private folder with a short path, for sockets and for claims that span the machine. */
export function runtimeFolder(): string {
  const uid = process.getuid?.();
  const folder = `/tmp/sluice-${uid}`;
  if (!fs.lstatSync(folder, { throwIfNoEntry: false })) fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const found = fs.lstatSync(folder);
  if (!found.isDirectory() || found.uid !== uid) {
    throw new UserError(`${folder} is not a folder that you own. Remove it, and Sluice will make a private one.`);
  }
  if ((found.mode & 0o777) !== 0o700) fs.chmodSync(folder, 0o700);
  return folder;
}

async function waitFor(lock: string): Promise<() => void> {
  for (let pause = 1; ; pause = Math.min(pause * 2, 20)) {
    const release = tryLock(lock);
    if (release) return release;
    await sleep(pause);
  }
}

function tryLock(lock: string): (() => void) | undefined {
  if (!evictDead(lock)) return undefined;
  const name = randomUUID();
  const draft = `${lock}.${name}`;
  try {
    fs.mkdirSync(draft, { recursive: true });
    fs.writeFileSync(join(draft, name), JSON.stringify(thisProcess()));
    fs.renameSync(draft, lock);
  } catch (error) {
    fs.rmSync(draft, { recursive: true, force: true });
    if (hasCode(error, 'ENOTEMPTY', 'EEXIST')) return undefined;
    throw error;
  }
  const file = join(lock, name);
  const touching = setInterval(() => fs.utimes(file, new Date(), new Date(), () => {}), TOUCH_MS).unref();
  return () => {
    clearInterval(touching);
    fs.rmSync(file, { force: true });
  };
}

/** Returns whether the lock is now free. */
function evictDead(lock: string): boolean {
  try {
    for (const name of fs.readdirSync(lock)) {
      if (!isAbandoned(join(lock, name))) return false;
      fs.unlinkSync(join(lock, name));
    }
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) throw error;
  }
  return true;
}

function isAbandoned(file: string): boolean {
  const holder = parseProcessId(fs.readFileSync(file, 'utf8'));
  if (holder && isProvablyDead(holder)) return true;
  if (holder && isVisible(holder)) return false;
  return Math.abs(Date.now() - fs.statSync(file).mtimeMs) > UNSEEN_HOLDER_MS;
}
