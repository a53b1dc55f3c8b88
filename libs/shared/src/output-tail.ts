/** The end of a stream of any length. It is kept in one buffer, since strings that are kept for a while swell the heap. */
export class OutputTail {
  readonly #keptBytes: number;
  #buffer = Buffer.alloc(0);
  #used = 0;

  /** `length` counts characters, as a string's does. */
  constructor(length: number) {
    this.#keptBytes = 2 * length;
  }

  write(chunk: string): void {
    const piece = chunk.slice(-this.#keptBytes / 2);
    if (this.#used + 2 * piece.length > this.#buffer.length) this.#makeRoom(2 * piece.length);
    this.#used += this.#buffer.write(piece, this.#used, 'utf16le');
  }

  get text(): string {
    return this.#kept.toString('utf16le');
  }

  get #kept(): Buffer {
    return this.#buffer.subarray(Math.max(0, this.#used - this.#keptBytes), this.#used);
  }

  #makeRoom(bytes: number): void {
    const kept = this.#kept;
    const needed = kept.length + bytes;
    if (1.5 * needed > this.#buffer.length) this.#buffer = Buffer.allocUnsafe(2 * needed);
    this.#used = kept.copy(this.#buffer);
  }
}
