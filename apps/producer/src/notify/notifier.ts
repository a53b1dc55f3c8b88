import { type Report, runReport } from '../report/report.ts';
import type { Snapshot } from '../report/snapshot.ts';
import { type Recipient, deliver } from './deliver.ts';
import { type Notice, dueNotices, endNotice } from './notices.ts';

const LOOK_MS = 1000;

/** Tells the user what a run needs them to know. The run never waits for it. */
export class Notifier implements AsyncDisposable {
  readonly #recipient: Recipient;
  readonly #warn: (problem: string) => void;
  readonly #sending = new Set<Promise<void>>();
  #read: (() => Snapshot) | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(recipient: Recipient, warn: (problem: string) => void) {
    this.#recipient = recipient;
    this.#warn = warn;
  }

  watch(read: () => Snapshot): void {
    this.#read = read;
    let told: ReadonlySet<string> = new Set();
    this.#timer = setInterval(() => {
      const snapshot = read();
      const news = dueNotices(snapshot, told);
      told = news.told;
      for (const notice of news.due) this.#send(notice, runReport(snapshot));
    }, LOOK_MS).unref();
  }

  /** Tells of the end of a run that started, whatever ended it, and waits for the notices on their way. */
  async [Symbol.asyncDispose](): Promise<void> {
    clearInterval(this.#timer);
    if (!this.#read) return;
    const report = runReport({ ...this.#read(), isLive: false });
    this.#send(endNotice(report), report);
    await Promise.all(this.#sending);
  }

  #send(notice: Notice, report: Report): void {
    const sending = deliver(this.#recipient, notice, report).then((problem) => {
      this.#sending.delete(sending);
      if (problem) this.#warn(problem);
    });
    this.#sending.add(sending);
  }
}
