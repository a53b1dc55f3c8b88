import { Worker } from 'bullmq';
import { type Job, jobSchema } from '#shared/protocol/jobs';
import { queueNames } from '#shared/redis/keys';
import type { Store } from '#shared/redis/store';

interface Options {
  runId: string;
  concurrency: number;
  onJob(job: Job): Promise<void>;
  onError(error: unknown): void;
}

/** This worker's place on one run's two queues: X cycles at once, and one landing beside them. */
export class Subscription {
  readonly runId: string;
  readonly #cycles: Worker;
  readonly #landings: Worker;

  constructor({ redis, keys }: Store, options: Options) {
    const subscribe = (queue: string, concurrency: number) =>
      new Worker(queue, (job) => options.onJob(jobSchema.parse(job.data)), {
        connection: redis.client,
        prefix: keys.queues,
        concurrency,
        // A second copy would share the first one's token. Only the producer hands a task out again.
        maxStalledCount: 0,
        skipVersionCheck: true,
      }).on('error', (error) => options.onError(error));
    const queues = queueNames(options.runId);
    this.runId = options.runId;
    this.#cycles = subscribe(queues.cycles, options.concurrency);
    this.#landings = subscribe(queues.landings, 1);
  }

  /** Leaves cycles to other workers, or takes them again. Those in flight go on. */
  async takeCycles(wanted: boolean): Promise<void> {
    if (wanted !== this.#cycles.isPaused()) return;
    await (wanted ? this.#cycles.resume() : this.#cycles.pause(true));
  }

  async close(): Promise<void> {
    await Promise.all([this.#cycles.close(true), this.#landings.close(true)]);
  }
}
