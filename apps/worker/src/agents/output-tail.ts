/** The end of a stream of any length. */
export class OutputTail {
  #text = '';
  readonly #length: number;

  constructor(length: number) {
    this.#length = length;
  }

  write(chunk: string): void {
    this.#text += chunk;
    // Cutting copies the text, so it is done rarely.
    if (this.#text.length > 4 * this.#length) this.#text = this.text;
  }

  get text(): string {
    return this.#text.slice(-this.#length);
  }
}
