import { existsSync } from 'node:fs';
import { open } from 'node:fs/promises';

/** Bytes `start` to `end` of a log of `size` bytes. */
export interface LogWindow {
  text: string;
  start: number;
  end: number;
  size: number;
}

const WINDOW_BYTES = 64 * 1024;

/** The last whole lines before an offset, or before the end. It costs the same for a log of any size. */
export async function readLogWindow(path: string, before = Infinity, most = WINDOW_BYTES): Promise<LogWindow> {
  if (!existsSync(path)) return { text: '', start: 0, end: 0, size: 0 };
  await using file = await open(path);
  const { size } = await file.stat();
  const end = Math.min(before, size);
  const position = Math.max(0, end - most);
  const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(end - position), position });
  const bytes = buffer.subarray(0, bytesRead);
  const skipped = position === 0 ? 0 : firstBoundary(bytes);
  return { text: bytes.toString('utf8', skipped), start: position + skipped, end, size };
}

/** The start of the first whole line or, inside a line that fills the window, of the first whole character. */
function firstBoundary(bytes: Buffer): number {
  const newline = bytes.subarray(0, -1).indexOf('\n');
  return newline >= 0
    ? newline + 1
    : Math.max(
        0,
        bytes.findIndex((byte) => byte >> 6 !== 0b10),
      );
}
