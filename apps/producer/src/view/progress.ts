import type { LedgerEvent } from '#shared/ledger/events';
import type { TaskRecord } from '#shared/ledger/state';
import { say } from '../cli/output.ts';
import type { Snapshot } from '../report/snapshot.ts';
import { waitsOf } from '../report/waits.ts';
import type { LedgerListener } from '../run/ledger-keeper.ts';
import { canRedraw } from './format.ts';
import type { LiveScreen } from './live-screen.ts';
import { partingLines, progressLines, statusLine } from './progress-lines.ts';

const LOOK_MS = 1000;

export interface Progress extends Disposable {
  listener: LedgerListener;
  /** For a watcher, which sees that a task's status has changed but not the event. */
  tell(record: TaskRecord): void;
}

/** Tells how a run is going: a live view on a terminal, and plain lines anywhere else. */
export function showProgress(snapshot: () => Snapshot): Progress {
  return canRedraw() ? liveProgress(snapshot) : plainProgress(snapshot);
}

function plainProgress(snapshot: () => Snapshot): Progress {
  let told: string[] = [];
  const timer = setInterval(() => {
    const waits = waitsOf(snapshot());
    for (const wait of waits.filter((one) => !told.includes(one))) say(wait);
    told = waits;
  }, LOOK_MS);
  return {
    listener: (event, change) => progressLines(event, change).forEach(say),
    tell: (record) => say(statusLine(record)),
    [Symbol.dispose]: () => clearInterval(timer),
  };
}

function liveProgress(snapshot: () => Snapshot): Progress {
  let screen: LiveScreen | undefined;
  let isOver = false;
  void Promise.all([import('./live-screen.ts'), import('./live-frame.ts')]).then(([{ LiveScreen }, { liveFrame }]) => {
    if (!isOver) screen = new LiveScreen((size) => liveFrame(snapshot(), size));
  });
  const tell = (record: TaskRecord, event?: LedgerEvent) => {
    for (const line of partingLines(record, event)) {
      if (screen) screen.print(line);
      else say(line);
    }
  };
  return {
    listener(event, change) {
      if (event.type === 'warned' || event.type === 'cancelled') progressLines(event, change).forEach(say);
      // A late report of a lane changes the record of a task that has already left.
      else if (event.type !== 'lane') change.tasks?.forEach((record) => tell(record, event));
    },
    tell,
    [Symbol.dispose]() {
      isOver = true;
      screen?.close();
    },
  };
}
