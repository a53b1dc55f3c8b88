import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { marksIn } from './marks.ts';
import { readProcFolder } from './proc-folder.ts';
import type { LiveProcess } from './live-process.ts';

/** The machine's live processes. Those started before the process `since` may be left out. */
export const liveProcesses = async (since?: number): Promise<LiveProcess[]> =>
  process.platform === 'linux' ? readProcFolder(since) : askPs('-E');

/** macOS has no /proc, and its ps shows no session ids, so the process group stands in. */
export async function askPs(showEnvironment: string): Promise<LiveProcess[]> {
  const columns = ['pid', 'ppid', 'pgid', 'stat', 'command'].flatMap((column) => ['-o', `${column}=`]);
  const { stdout } = await promisify(execFile)('/bin/ps', ['-A', '-ww', showEnvironment, ...columns], {
    maxBuffer: Infinity,
    env: {},
  });
  return Array.from(stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z\s]\S* (.*)$/gm), ([, pid, parent, group, rest]) => ({
    pid: Number(pid),
    parent: Number(parent),
    session: Number(group),
    marks: marksIn(rest ?? ''),
  }));
}
