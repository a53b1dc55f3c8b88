import { messageOf } from '#shared/errors';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { endTree } from './end-tree.ts';
import { type Launch, launch, type Running } from './launch.ts';
import { markPrefixOf, newMark } from './marks.ts';
import type { RunProcess, Workplace } from './process.ts';
import { exitCodeAfter, NOT_STARTED, seeThrough } from './see-through.ts';
import { Watchdog } from './watchdog.ts';

/** Runs a worker's lanes, and sees to it that no process outlives its lane, even if the worker dies or freezes. */
export class Supervisor {
  readonly #watchdog = new Watchdog();
  readonly #running = new Map<AbortController, Promise<number>>();
  #isClosed = false;

  /** All lanes end unless this is called again within `ms`. Before the first call there is no deadline. */
  keepAliveFor(ms: number): void {
    this.#watchdog.keepAliveFor(ms);
  }

  runnerFor(workplace: Workplace, sandbox: Sandbox | undefined): RunProcess {
    return async (request) => {
      if (this.#isClosed || request.signal.aborted) return { exitCode: exitCodeAfter('SIGTERM') };
      const { purpose } = request;
      const confined =
        purpose.kind === 'agent' && purpose.unconfined ? undefined : sandbox?.confine(request, workplace);
      const stop = new AbortController();
      const abort = () => stop.abort();
      const running = this.#run({ request, workplace, confined, mark: newMark(workplace) }, stop);
      this.#running.set(stop, running);
      request.signal.addEventListener('abort', abort);
      try {
        return { exitCode: await running };
      } finally {
        request.signal.removeEventListener('abort', abort);
        this.#running.delete(stop);
      }
    };
  }

  /** Ends the lanes that still run, and then the watchdog. */
  async close(): Promise<void> {
    this.#isClosed = true;
    for (const stop of this.#running.keys()) stop.abort();
    await Promise.allSettled(this.#running.values());
    await this.#watchdog.close();
  }

  async #run(lane: Launch, stop: AbortController): Promise<number> {
    this.#watchdog.watch(lane.mark);
    try {
      let running: Running;
      try {
        running = await launch(lane);
      } catch (error) {
        lane.request.onOutput(`${messageOf(error)}\n`, 'stderr');
        return NOT_STARTED;
      }
      this.#watchdog.watch(lane.mark, running.child.pid);
      return await seeThrough(running, lane, stop);
    } finally {
      this.#watchdog.forget(lane.mark);
    }
  }
}

/** Ends whatever still runs of the lanes that any worker started in this workplace. */
export const endStrays = (workplace: Workplace): Promise<void> =>
  endTree({ marks: [markPrefixOf(workplace)], leaders: [] });
