// Node's "pipes" are sockets, and Linux cannot open a socket by name. In a child that had them, `cat /dev/stdin` and
// `echo oops > /dev/stderr` would fail. So input is a nameless file, and output goes through real pipes.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { constants, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface Pipe {
  /** To give to the child, and then to close. */
  writeEnd: number;
  reader: Socket;
}

/** A descriptor from which the text can be read. */
export function openInput(text: string | undefined): number {
  if (!text) return openSync('/dev/null', 'r');
  const path = join(tmpdir(), `sluice-input-${randomUUID()}`);
  try {
    writeFileSync(path, text, { flag: 'wx', mode: 0o600 });
    return openSync(path, 'r');
  } finally {
    rmSync(path, { force: true });
  }
}

/** Node cannot make a pipe, and mkfifo costs a spawn, so one call makes this many. */
const BATCH = 64;
const readEnds: number[] = [];

/** Linux only. */
export function openPipe(): Pipe {
  const readEnd = readEnds.pop();
  if (readEnd === undefined) {
    makePipes();
    return openPipe();
  }
  const writeEnd = openSync(`/proc/self/fd/${readEnd}`, constants.O_WRONLY);
  return { writeEnd, reader: new Socket({ fd: readEnd, readable: true, writable: false }) };
}

function makePipes(): void {
  const folder = mkdtempSync(join(tmpdir(), 'sluice-pipes-'));
  try {
    const paths = Array.from({ length: BATCH }, (_, index) => join(folder, String(index)));
    execFileSync('mkfifo', paths, { env: { PATH: `/usr/bin:/bin:${process.env.PATH}` } });
    for (const path of paths) readEnds.push(openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
