import { randomUUID } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runtimeFolder } from '#shared/locks';
import { OutputTail } from '#shared/output-tail';
import type { LaneRequest } from '../agents/agent.ts';

type Environment = Record<string, string | undefined>;

const OUTPUT_KEPT = 256 * 1024;
/** Holds the first pane open. */
const PLACEHOLDER = 'cat';
const IDLE = new RegExp(`^(${PLACEHOLDER}|(a|ba|c|da|fi|k|tc|z)?sh|nu|)$`);

/** A tmux server of one lane's own. Disposing of it ends all that runs in it. */
export interface Tmux extends AsyncDisposable {
  socket: string;
  /** Runs a program as if from one of its panes, and gives its stdout. Throws if it fails. */
  run(argv: string[], signal?: AbortSignal): Promise<string>;
  /** Whether any pane runs more than its shell. */
  isBusy(): Promise<boolean>;
}

/** The server stays in the foreground, so it is a lane's process like any other, which the watchdog can end. */
export async function startTmux(lane: LaneRequest, env: Environment): Promise<Tmux> {
  // Sandboxed lanes cannot reach this folder, and its path is short enough for a socket.
  const socket = join(runtimeFolder(), `tmux-${lane.workplace.number}`);
  rmSync(socket, { force: true });
  const outside = { ...env, TMUX: undefined, TMUX_PANE: undefined };
  const stop = new AbortController();
  const server = output(lane, ['tmux', '-S', socket, '-f', '/dev/null', '-D'], outside, stop.signal);
  const ended = server.then(
    () => stop.abort(new Error('tmux ended')),
    (error: unknown) => stop.abort(error),
  );
  const close = async () => {
    stop.abort();
    await ended;
    rmSync(socket, { force: true });
  };

  try {
    while (!existsSync(socket)) {
      await sleep(10);
      for (const signal of [stop.signal, lane.signal]) signal.throwIfAborted();
    }
    // Under an earlier lane's session name, omc would take that lane's team to be alive.
    const session = [
      'new-session',
      '-d',
      '-s',
      randomUUID(),
      '-x',
      '240',
      '-y',
      '60',
      '-P',
      '-F',
      '#{pid} #{pane_id}',
      PLACEHOLDER,
    ];
    // With -N, a client never starts a server of its own.
    const [pid, pane] = (await output(lane, ['tmux', '-S', socket, '-N', ...session], outside)).trim().split(' ');
    const inside = { ...env, TMUX: `${socket},${pid},0`, TMUX_PANE: pane };
    const run: Tmux['run'] = (argv, signal) => output(lane, argv, inside, signal);
    const isBusy = async () => {
      const programs = await run(['tmux', '-N', 'list-panes', '-a', '-F', '#{pane_current_command}']);
      return programs.split('\n').some((program) => !IDLE.test(program));
    };
    return { socket, run, isBusy, [Symbol.asyncDispose]: close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function output(lane: LaneRequest, argv: string[], env: Environment, signal = lane.signal): Promise<string> {
  const tails = { stdout: new OutputTail(OUTPUT_KEPT), stderr: new OutputTail(OUTPUT_KEPT) };
  const { exitCode } = await lane.runProcess({
    argv,
    env: { ...lane.env, ...env },
    signal,
    purpose: { kind: 'agent', state: [], unconfined: true },
    onOutput: (text, stream) => tails[stream].write(text),
  });
  if (exitCode === 0) return tails.stdout.text;
  throw new Error(`${argv[0]} exited with code ${exitCode}: ${tails.stderr.text || tails.stdout.text}`);
}
