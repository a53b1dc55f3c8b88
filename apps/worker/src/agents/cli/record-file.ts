import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { LineBuffer } from '../line-buffer.ts';
import { parseJson } from '../trailing-json.ts';

const CHUNK_BYTES = 64 * 1024;
const LONGEST_RECORD = 256 * 1024;

/** Follows a file of JSON lines that a CLI appends to. Only lines that match `wanted` are parsed. */
export class RecordFile {
  readonly #path: string;
  readonly #lines: LineBuffer;
  readonly #chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  #offset = 0;

  constructor(path: string, wanted: RegExp, onRecord: (record: unknown) => void) {
    this.#path = path;
    this.#lines = new LineBuffer(LONGEST_RECORD, (lines) => {
      for (const line of lines.split('\n')) if (wanted.test(line)) onRecord(parseJson(line));
    });
  }

  /** Reads what is new. A file that cannot be read leaves usage unknown, and does not fail the lane. */
  catchUp(): void {
    let file: number | undefined;
    try {
      // The lane can write there, and opening a pipe would otherwise block for ever.
      file = openSync(this.#path, constants.O_RDONLY | constants.O_NONBLOCK);
      for (const { size } = fstatSync(file); this.#offset < size; ) {
        const length = readSync(file, this.#chunk, 0, CHUNK_BYTES, this.#offset);
        if (length === 0) break;
        this.#offset += length;
        this.#lines.write(this.#chunk.toString('utf8', 0, length));
      }
    } catch {
      return;
    } finally {
      if (file !== undefined) closeSync(file);
    }
  }
}
