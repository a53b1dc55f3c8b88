const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/** A time budget that aborts its signal when it is used up. Zero is unlimited. */
export class Budget implements Disposable {
  readonly #controller = new AbortController();
  readonly #reason: unknown;
  #leftMs: number;
  #since = 0;
  #holds = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(seconds: number, reason: unknown) {
    this.#leftMs = seconds > 0 ? seconds * 1000 : Infinity;
    this.#reason = reason;
    this.#run();
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Stops the clock until the result is disposed. */
  hold(): Disposable {
    if (this.#holds++ === 0) {
      clearTimeout(this.#timer);
      this.#leftMs -= performance.now() - this.#since;
    }
    const letGo = () => {
      if (--this.#holds === 0) this.#run();
    };
    return { [Symbol.dispose]: letGo };
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
  }

  #run(): void {
    this.#since = performance.now();
    if (this.#leftMs > LONGEST_TIMEOUT_MS) return;
    this.#timer = setTimeout(() => this.#controller.abort(this.#reason), Math.max(0, this.#leftMs));
  }
}
