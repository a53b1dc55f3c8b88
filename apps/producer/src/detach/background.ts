import { once } from 'node:events';
import type { Options } from '../context.ts';
import { type Report, runReport } from '../report/report.ts';
import type { Snapshot } from '../report/snapshot.ts';
import type { Handover, Order } from './handover.ts';
import { keepAwake } from './keep-awake.ts';

const LOOK_MS = 50;

/** A detached run's line to the command that started it. */
export class Background {
  readonly options: Options;
  #timer: NodeJS.Timeout | undefined;
  #hasHandedOver = false;

  private constructor(options: Options) {
    this.options = options;
  }

  static async connect(): Promise<Background> {
    const [order] = (await once(process, 'message')) as [Order];
    return new Background(order.options);
  }

  /** Lets that command return once the base has passed its check. A failed check ends the run instead. */
  watch(read: () => Snapshot): void {
    void keepAwake().then((isAwake) => {
      this.#timer = setInterval(() => {
        const { run } = read().ledger;
        if (run && run.base !== 'unchecked' && !run.ending)
          void this.#handOver({ kind: 'started', report: runReport(read()), isAwake });
      }, LOOK_MS).unref();
    });
  }

  /** True if that command was still waiting, and shows the report itself. */
  end(report: Report): Promise<boolean> {
    return this.#handOver({ kind: 'ended', report });
  }

  async #handOver(handover: Handover): Promise<boolean> {
    clearInterval(this.#timer);
    if (this.#hasHandedOver) return false;
    this.#hasHandedOver = true;
    return new Promise((resolve) => process.send?.(handover, (error: Error | null) => resolve(!error)));
  }
}
