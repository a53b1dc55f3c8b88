import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';

const running = new Set();
process.on('exit', () => running.forEach((child) => signalGroup(child, 'SIGKILL')));

/** Starts a program in a group of its own, with its output in a file. `ended` times it from spawn to exit. */
export function start([program, ...args], { cwd, env, log }) {
  const output = openSync(log, 'w');
  const began = performance.now();
  const child = spawn(program, args, { cwd, env, detached: true, stdio: ['ignore', output, output] });
  closeSync(output);
  running.add(child);
  const ended = once(child, 'exit').then(([code, signal]) => {
    running.delete(child);
    return { status: code ?? signal, seconds: (performance.now() - began) / 1000, endedAt: Date.now() / 1000 };
  });
  const said = () => readFileSync(log, 'utf8');
  const failure = (what) =>
    new Error(`${[program, ...args].map((word) => basename(word)).join(' ')} ${what}:\n${said().slice(-1500)}`);
  return {
    pid: child.pid,
    said,
    failure,
    isRunning: () => running.has(child),
    async succeeded() {
      const end = await ended;
      if (end.status !== 0) throw failure(`ended with ${end.status}`);
      return end;
    },
    async stop() {
      if (!running.has(child)) return;
      signalGroup(child, 'SIGTERM');
      const insist = setTimeout(signalGroup, 5000, child, 'SIGKILL');
      await ended.finally(() => clearTimeout(insist));
    },
  };
}

function signalGroup({ pid }, signal) {
  try {
    process.kill(-pid, signal);
  } catch {
    // It has just ended.
  }
}
