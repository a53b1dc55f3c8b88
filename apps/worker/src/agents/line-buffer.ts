export const LONGEST_LOG_LINE = 64 * 1024;

/** Turns chunks of output into whole lines. Unlike readline it cuts a line that has no end, so memory stays flat. */
export class LineBuffer {
  #unfinished = '';
  readonly #longest: number;
  readonly #onLines: (lines: string) => void;

  /** `onLines` gets one line or several, each with its newline. */
  constructor(longest: number, onLines: (lines: string) => void) {
    this.#longest = longest;
    this.#onLines = onLines;
  }

  write(chunk: string): void {
    const first = chunk.indexOf('\n');
    this.#unfinished += chunk.slice(
      0,
      Math.min(first < 0 ? chunk.length : first, this.#longest - this.#unfinished.length),
    );
    if (first < 0) return;
    const end = chunk.lastIndexOf('\n') + 1;
    const lines = this.#unfinished + chunk.slice(first, end);
    this.#unfinished = chunk.slice(end, end + this.#longest);
    this.#onLines(lines);
  }

  end(): void {
    if (this.#unfinished !== '') this.write('\n');
  }
}
