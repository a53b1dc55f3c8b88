import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Writable } from 'node:stream';
import { distFile } from '#shared/package-root';
import { MARKS } from './marks.ts';
import { monotonicNow, type WatchList } from './watch-list.ts';

const RESTART_MS = 100;
/** Far too short for an ended lane's pid to pass to another process. */
const FORGET_MS = 50;

/** The worker's handle on its watchdog process, which starts with the first lane. */
export class Watchdog {
  readonly #lanes = new Map<string, number | undefined>();
  #child: ChildProcessByStdio<Writable, null, null> | undefined;
  #deadline: number | undefined;
  #period = 0;
  #dueReport: NodeJS.Timeout | undefined;

  keepAliveFor(ms: number): void {
    this.#period = ms;
    this.#deadline = monotonicNow() + ms;
    this.#report();
  }

  /** Called before the spawn, so that no lane is ever unwatched, and again with the pid. */
  watch(mark: string, pid?: number): void {
    // A worker that starts a lane is awake again. That buys it one period, in which to renew.
    if (this.#deadline !== undefined && this.#deadline < monotonicNow()) this.#deadline = monotonicNow() + this.#period;
    this.#lanes.set(mark, pid);
    this.#report();
  }

  forget(mark: string): void {
    this.#lanes.delete(mark);
    // Each report wakes the watchdog, and the next lane's is usually a moment away.
    this.#dueReport ??= setTimeout(() => this.#report(), FORGET_MS).unref();
  }

  /** For when no lane is left. */
  async close(): Promise<void> {
    const child = this.#child;
    if (child?.pid === undefined) return;
    child.ref();
    child.kill('SIGKILL');
    await once(child, 'close');
  }

  #report(): void {
    clearTimeout(this.#dueReport);
    this.#dueReport = undefined;
    if (this.#lanes.size > 0) this.#child ??= this.#start();
    const list: WatchList = { deadline: this.#deadline, lanes: [...this.#lanes].map(([mark, pid]) => ({ mark, pid })) };
    this.#child?.stdin?.write(`${JSON.stringify(list)}\n`);
  }

  #start() {
    // Its own session, so that it outlives a signal to the worker's whole group.
    const child = spawn(process.execPath, [distFile('watchdog.js')], {
      cwd: '/',
      detached: true,
      env: { [MARKS]: process.env[MARKS], LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH },
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    // Either error is followed by 'close'.
    child.on('error', () => {});
    child.stdin?.on('error', () => {});
    child.on('close', () => {
      this.#child = undefined;
      setTimeout(() => this.#report(), RESTART_MS).unref();
    });
    child.unref();
    return child;
  }
}
