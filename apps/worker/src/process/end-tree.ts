import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '#shared/errors';
import type { LiveProcess } from './live-process.ts';
import { liveProcesses } from './process-table.ts';

export interface Tree {
  /** Its processes carry a mark that starts with one of these. */
  marks: string[];
  /** The pids of its first processes, each of which began a session. */
  leaders: number[];
  /** None of its processes was started before this one. */
  since?: number;
  /** A process that gets no SIGTERM, because its death would cut the others' grace short. */
  spared?: number;
}

const GRACE_MS = 2000;
/** How long to wait for a process in mid-exec to show whose it is. */
const EXEC_MS = 250;
/** A process that SIGKILL has not ended by then is stuck in the kernel, and will run no more code. */
const STUCK_MS = 10_000;

/** SIGTERM, a grace period, then SIGKILL. Resolves once nothing is left. */
export async function endTree(tree: Tree, graceMs = GRACE_MS): Promise<void> {
  const start = performance.now();
  const sessions = new Set(tree.leaders);
  const untouchable = new Set<number>();
  let isWarned = false;
  let killedAt: number | undefined;

  for (let pause = 1; ; pause = Math.min(pause * 2, 50)) {
    const elapsed = performance.now() - start;
    const table = await liveProcesses(tree.since);
    const members = membersOf(table, tree.marks, sessions).filter((pid) => !untouchable.has(pid));
    if (members.length === 0 && (elapsed > EXEC_MS || table.every(({ marks }) => marks))) return;
    if (killedAt !== undefined && elapsed - killedAt > STUCK_MS) return;

    // Only once: what a process starts in order to clean up gets the grace period too.
    if (!isWarned) for (const pid of members) if (pid !== tree.spared) send(pid, 'SIGTERM');
    isWarned ||= members.length > 0;
    if (elapsed >= graceMs) {
      killedAt ??= elapsed;
      for (const pid of members) if (!send(pid, 'SIGKILL')) untouchable.add(pid);
    }
    await sleep(pause);
  }
}

/**
 * A process belongs by its mark, its parent or its session. The last two catch one that cleared its environment.
 * No outsider can join a session, so those of the members are added to `sessions`.
 */
function membersOf(table: LiveProcess[], prefixes: string[], sessions: Set<number>): number[] {
  const isOurs = (mark: string) => prefixes.some((prefix) => mark.startsWith(prefix));
  const members = new Set<number>();
  for (let known = -1; known < members.size; ) {
    known = members.size;
    for (const { pid, parent, session, marks } of table) {
      if (pid === process.pid || !(sessions.has(session) || members.has(parent) || marks?.some(isOurs))) continue;
      members.add(pid);
      // 0 stands for every session that began outside our pid namespace.
      if (session > 1) sessions.add(session);
    }
  }
  return [...members];
}

/** False if the process is gone, or has become another user's. */
function send(pid: number, signal: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, signal);
  } catch (error) {
    if (hasCode(error, 'ESRCH', 'EPERM')) return false;
    throw error;
  }
}
