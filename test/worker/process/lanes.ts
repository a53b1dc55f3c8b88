import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { ProcessRequest, RunProcess, Workplace } from '../../../apps/worker/src/process/process.ts';
import { Supervisor } from '../../../apps/worker/src/process/supervisor.ts';

export function scratchFolder(parent = tmpdir()): string {
  const folder = realpathSync(mkdtempSync(join(parent, 'sluice-lane-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function workplaceIn(slot: string): Workplace {
  const [tree, git, temp] = ['tree', 'git', 'temp'].map((name) => join(slot, name));
  for (const folder of [tree, git, temp]) mkdirSync(folder, { recursive: true });
  return { tree, git, temp, readable: [], number: 3 };
}

export function newSupervisor(): Supervisor {
  const supervisor = new Supervisor();
  onTestFinished(() => supervisor.close());
  return supervisor;
}

/** Starts a shell script, or `options.argv`. */
export function startLane(run: RunProcess, script: string, options: Partial<ProcessRequest> = {}) {
  const stop = new AbortController();
  const output = { stdout: '', stderr: '' };
  const ended = run({
    argv: ['sh', '-c', script],
    signal: stop.signal,
    purpose: { kind: 'validation' },
    onOutput: (text, stream) => (output[stream] += text),
    ...options,
  }).then((result) => ({ ...result, ...output }));
  return { output, ended, abort: () => stop.abort() };
}

/** [pid, parent, state, command] of every process. */
export const processRows = (): string[][] =>
  execFileSync('ps', ['-A', '-ww', '-o', 'pid=', '-o', 'ppid=', '-o', 'stat=', '-o', 'command='], { encoding: 'utf8' })
    .split('\n')
    .map((row) => /(\d+) +(\d+) +(\S+) +(.*)/.exec(row)?.slice(1) ?? []);

export const aliveOf = (pids: number[]): number[] =>
  processRows()
    .filter(([pid, , state]) => pids.includes(Number(pid)) && !state.startsWith('Z'))
    .map(([pid]) => Number(pid));

export const pidsIn = (text: string): number[] => (text.match(/\d+(?=\n)/g) ?? []).map(Number);

/** A shell command that starts a sleeper in a session of its own, and prints its pid. macOS has no `setsid`. */
export const daemon = (options = '') =>
  `'${process.execPath}' -e 'const c = child_process.spawn("/bin/sleep", ["600"], { detached: true, stdio: "inherit", ${options} }); c.unref(); console.log(String(c.pid))'`;
