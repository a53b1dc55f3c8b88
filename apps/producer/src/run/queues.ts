import { Queue } from 'bullmq';
import type { OpenJob } from '#shared/ledger/state';
import type { Job } from '#shared/protocol/jobs';
import { queueNames } from '#shared/redis/keys';
import type { Store } from '#shared/redis/store';

/** One run's two BullMQ queues. A job's id is its token, so adding it twice adds it once. */
export class Queues {
  readonly #cycles: Queue<Job>;
  readonly #landings: Queue<Job>;
  #unsent: Job[] = [];

  constructor({ redis, keys }: Store, runId: string) {
    const open = (name: string) =>
      new Queue<Job>(name, {
        connection: redis.client,
        prefix: keys.queues,
        skipVersionCheck: true,
        streams: { events: { maxLen: 100 } },
        defaultJobOptions: { attempts: 1, removeOnComplete: true, removeOnFail: 20 },
      }).on('error', () => {});
    const names = queueNames(runId);
    this.#cycles = open(names.cycles);
    this.#landings = open(names.landings);
  }

  /** It is sent only after the ledger has been written, so that no worker sees a token that the ledger lacks. */
  offer(job: Job): void {
    this.#unsent.push(job);
  }

  async send(): Promise<void> {
    const adding = this.#unsent.splice(0).map((job) => {
      const [queue, name] = job.kind === 'cycle' ? [this.#cycles, job.task.id] : [this.#landings, job.kind];
      return queue.add(name, job, { jobId: job.token });
    });
    await Promise.all(adding);
  }

  /** `active` means that a worker has fetched it. */
  async stateOf({ token, taskId }: OpenJob): Promise<'waiting' | 'active' | 'gone'> {
    if (this.#unsent.some((job) => job.token === token)) return 'waiting';
    const state = await (taskId === undefined ? this.#landings : this.#cycles).getJobState(token);
    return state === 'waiting' || state === 'active' ? state : 'gone';
  }

  async destroy(): Promise<void> {
    await Promise.all([this.#cycles, this.#landings].map((queue) => queue.obliterate({ force: true })));
  }
}
