import { createReadStream, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { StringDecoder } from 'node:string_decoder';
import { setTimeout as sleep } from 'node:timers/promises';

const BLOCK_BYTES = 256 * 1024;
const LOOK_MS = 100;
const NEWLINE = 10;

export const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** A log in pieces, from a byte on. It waits for more, and for the file itself, while `isGrowing`. */
export async function* readLog(path: string, from: number, isGrowing: () => boolean): AsyncGenerator<string> {
  const decoder = new StringDecoder();
  for (let start = from; ; await sleep(LOOK_MS)) {
    // Asked before the read, so that the last lines are never missed.
    const isLast = !isGrowing();
    const size = sizeOf(path);
    if (size < start) start = 0;
    if (size > start) {
      for await (const block of createReadStream(path, { start, end: size - 1, highWaterMark: BLOCK_BYTES }))
        yield decoder.write(block as Buffer);
    }
    start = size;
    if (isLast) return;
  }
}

/** The byte at which the last `count` lines start. */
export async function startOfLastLines(path: string, count: number): Promise<number> {
  const size = sizeOf(path);
  if (size === 0 || count === 0) return size;
  const file = await open(path);
  try {
    let left = count;
    // The last byte ends the last line, whatever it is.
    for (let end = size - 1; end > 0; end -= BLOCK_BYTES) {
      const start = Math.max(0, end - BLOCK_BYTES);
      const { buffer } = await file.read(Buffer.alloc(end - start), 0, end - start, start);
      for (let at = buffer.length - 1; at >= 0; at--) if (buffer[at] === NEWLINE && --left === 0) return start + at + 1;
    }
    return 0;
  } finally {
    await file.close();
  }
}
