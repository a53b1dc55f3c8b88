import { constants } from 'node:os';
import { endTree } from './end-tree.ts';
import type { Launch, Running } from './launch.ts';

export const NOT_STARTED = 127;

/** Pids cannot wrap all the way round in this time, so a younger lane's processes all have pids after its own. */
const YOUNG_MS = 1000;
/** How long to keep reading from a process that escaped with the lane's stdout. */
const DRAIN_MS = 500;

export const exitCodeAfter = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];

/** Relays a child's output until it exits or is stopped, ends all that it started, and gives its exit code. */
export async function seeThrough(
  running: Running,
  { request, mark, confined }: Launch,
  stop: AbortController,
): Promise<number> {
  const { child } = running;
  const start = performance.now();
  let firstError: string | undefined;
  let failure: { error: unknown } | undefined;
  for (const stream of ['stdout', 'stderr'] as const) {
    running[stream]?.setEncoding('utf8').on('data', (text: string) => {
      if (stream === 'stderr') firstError ??= text;
      try {
        request.onOutput(text, stream);
      } catch (error) {
        failure ??= { error };
        stop.abort();
      }
    });
  }
  const closed = Promise.all(
    [child, running.stdout, running.stderr].map((part) => new Promise((resolve) => part?.once('close', resolve))),
  );
  await new Promise((resolve) => {
    child.once('exit', resolve);
    stop.signal.addEventListener('abort', resolve);
    if (stop.signal.aborted) resolve(undefined);
  });

  await endTree({
    marks: [mark],
    leaders: child.pid === undefined ? [] : [child.pid],
    since: performance.now() - start < YOUNG_MS ? child.pid : undefined,
    spared: confined?.staysAsParent ? child.pid : undefined,
  });
  await drain(running, closed);

  if (failure) throw failure.error;
  if (child.exitCode === null) return exitCodeAfter(child.signalCode ?? 'SIGKILL');
  return child.exitCode !== 0 && confined && firstError?.startsWith(confined.complaint) ? NOT_STARTED : child.exitCode;
}

async function drain({ stdout, stderr }: Running, closed: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  // setImmediate lets a worker that was held up read what is waiting in the pipes.
  await Promise.race([closed, new Promise((resolve) => (timer = setTimeout(() => setImmediate(resolve), DRAIN_MS)))]);
  clearTimeout(timer);
  for (const stream of [stdout, stderr]) stream?.destroy();
}
