import { OutputTail } from '../output-tail.ts';
import { LONGEST_SECRET, type Privacy } from './privacy.ts';
import { startOfOpenKey } from './private-keys.ts';

/** Of a longer output, this many characters are kept from the start and from the end. */
export const KEPT_START = 8_000_000;
export const KEPT_END = 1_000_000;
const FLUSH_MS = 100;

/** One lane's output on its way to a sink. It goes on in whole lines, because half a secret is not recognised. */
export class RedactingLog {
  readonly #privacy: Privacy;
  readonly #sink: (text: string) => void | Promise<void>;
  #written = 0;
  /** Of the start, not sent yet. */
  #waiting = '';
  /** The latest of what came after the start. */
  readonly #tail = new OutputTail(KEPT_END + LONGEST_SECRET);
  #timer: NodeJS.Timeout | undefined;
  #sending = Promise.resolve();
  #failure: { error: unknown } | undefined;
  #ending: Promise<void> | undefined;

  constructor(privacy: Privacy, sink: (text: string) => void | Promise<void>) {
    this.#privacy = privacy;
    this.#sink = sink;
  }

  write(text: string): void {
    if (this.#ending) return;
    const room = Math.max(KEPT_START - this.#written, 0);
    this.#written += text.length;
    this.#waiting += text.slice(0, room);
    this.#tail.write(text.slice(room));
    if (room > 0 && /[\n\r]/.test(text)) this.#timer ??= setTimeout(() => this.#flush(), FLUSH_MS);
  }

  /** Resolves once the sink has everything. Rejects with the sink's first error, if it had one. */
  end(): Promise<void> {
    return (this.#ending ??= this.#finish());
  }

  #flush(): void {
    this.#timer = undefined;
    const text = this.#waiting;
    const lineStart = (before: number) => Math.max(text.lastIndexOf('\n', before), text.lastIndexOf('\r', before)) + 1;
    const whole = lineStart(text.length);
    const cut = lineStart(startOfOpenKey(text.slice(0, whole)) ?? whole);
    this.#waiting = text.slice(cut);
    if (cut > 0) this.#send(() => this.#privacy.redact(text.slice(0, cut)));
  }

  async #finish(): Promise<void> {
    clearTimeout(this.#timer);
    const end = this.#tail.text;
    const dropped = this.#written - KEPT_START - end.length;
    if (dropped > 0) this.#send(() => this.#acrossGap(this.#waiting, dropped, end));
    else if (this.#waiting || end) this.#send(() => this.#privacy.redact(this.#waiting + end));
    await this.#sending;
    if (this.#failure) throw this.#failure.error;
  }

  /** The gap may cut a secret in two, so a margin on each side of it goes as well. */
  async #acrossGap(before: string, dropped: number, after: string): Promise<string> {
    const start = (await this.#privacy.redact(before)).slice(0, -LONGEST_SECRET);
    const end = (await this.#privacy.redact(after)).slice(LONGEST_SECRET);
    const count = dropped + Math.min(before.length, LONGEST_SECRET) + LONGEST_SECRET;
    return `${start}\n[${count} characters of output were left out]\n${end}`;
  }

  #send(redacted: () => Promise<string>): void {
    this.#sending = this.#sending
      .then(async () => this.#sink(await redacted()))
      .catch((error: unknown) => {
        this.#failure ??= { error };
      });
  }
}
