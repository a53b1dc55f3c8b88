import type { Job } from '#shared/protocol/jobs';
import type { AgentPause } from '#shared/protocol/presence';
import type { RedisClock } from '#shared/redis/clock';
import { postEvent } from '#shared/redis/events';
import { finishJob, takeJob } from '#shared/redis/job-leases';
import type { Semaphore } from '#shared/redis/semaphore';
import type { Store } from '#shared/redis/store';
import { atMost } from '#shared/waiting';
import { Budget } from '../budget.ts';
import { type Fleet, Interrupted } from '../cycle/cycle.ts';
import type { Service } from './admission.ts';
import type { CommitSupply } from './commit-supply.ts';
import type { Heartbeat } from './heartbeat.ts';
import type { Journals } from './journals.ts';
import { perform, taskIdOf } from './perform.ts';

interface Parts {
  id: string;
  name: string;
  store: Store;
  clock: RedisClock;
  semaphore: Semaphore;
  heartbeat: Heartbeat;
  journals: Journals;
  supply: CommitSupply;
  pauseAgent(pause: AgentPause): void;
  onError(error: unknown): void;
}

const GOODBYE_MS = 2000;
const LOG_ENTRIES_KEPT = 500;
const LOG_ENTRY_LENGTH = 256_000;

/** Takes a job's lease, does the job and posts its outcome. */
export class JobRunner {
  readonly #parts: Parts;
  /** The latest job of each task. */
  readonly #working = new Map<string | undefined, Promise<unknown>>();
  readonly #posting = new Set<Promise<unknown>>();
  readonly #leaving = new AbortController();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** `outdated` leaves the job untouched, for a service that is made from the live spec. */
  async run(job: Job, service: Service): Promise<'outdated' | void> {
    const { id, store, heartbeat } = this.#parts;
    await heartbeat.ensureTrusted();
    if (this.#leaving.signal.aborted) return this.decline(job);
    const started = { type: 'started', token: job.token, taskId: taskIdOf(job), worker: id } as const;
    const answer = await takeJob(store, started, { specId: service.workshop.spec.id, leaseMs: heartbeat.leaseMs });
    if (answer === 'taken') await this.#do(job, service);
    return answer === 'outdated' ? answer : undefined;
  }

  async #do(job: Job, service: Service): Promise<void> {
    const { store, heartbeat, supply, clock } = this.#parts;
    const { spec, clone, privacy } = service.workshop;
    const taskId = taskIdOf(job);
    using lease = heartbeat.hold(job.token);
    // Kept here too, so that the run's time runs out even if the producer is gone.
    const secondsLeft = spec.deadline === undefined ? 0 : Math.max(0.001, (spec.deadline - clock.now()) / 1000);
    using budget = new Budget(secondsLeft, new Interrupted('The run is out of time.'));
    const isRemote = spec.cloneId !== clone.id;
    const forward = isRemote ? (text: string) => this.#forwardLog(taskId, text) : undefined;
    const means = {
      ...service,
      fleet: this.#fleetFor(service),
      journal: this.#parts.journals.open({ taskId, privacy, forward }),
      signal: AbortSignal.any([lease.signal, budget.signal, this.#leaving.signal]),
    };
    // An attempt that lost its lease may still be saving the work from which this one resumes.
    const earlier = this.#working.get(taskId) ?? Promise.resolve();
    const result = earlier.then(() => perform(job, means, isRemote ? supply : undefined));
    this.#working.set(taskId, result);
    void result.then(() => this.#working.get(taskId) === result && this.#working.delete(taskId));
    await track(
      this.#posting,
      result.then(({ outcome, bundle }) => finishJob(store, outcome, bundle)),
    );
  }

  /** Hands a job back that this worker has not started. */
  decline(job: Job): Promise<void> {
    return postEvent(this.#parts.store, { type: 'lost', token: job.token, taskId: taskIdOf(job), died: false });
  }

  /** Ends the jobs. It waits for their work to be saved, but hardly for Redis. */
  async stop(): Promise<void> {
    this.#leaving.abort(new Interrupted('The worker was stopped.'));
    await Promise.all(this.#working.values());
    await atMost(GOODBYE_MS, Promise.allSettled(this.#posting));
  }

  #fleetFor({ workshop }: Service): Fleet {
    const parts = this.#parts;
    const { parallelism_kill: isSerial, global_concurrency: permits } = workshop.spec.settings;
    return {
      workerName: parts.name,
      now: () => parts.clock.now(),
      acquirePermit: (signal) => parts.semaphore.acquire(isSerial ? 1 : permits, signal),
      pauseAgent: (pause) => parts.pauseAgent(pause),
      reportLane: ({ token, task }, lane) =>
        this.#inBackground(postEvent(parts.store, { type: 'lane', token, taskId: task.id, lane })),
    };
  }

  #forwardLog(taskId: string | undefined, text: string): void {
    const { redis, keys } = this.#parts.store;
    for (let from = 0; from < text.length; from += LOG_ENTRY_LENGTH) {
      const piece = text.slice(from, from + LOG_ENTRY_LENGTH);
      this.#inBackground(
        redis.client.xadd(keys.logs, 'MAXLEN', '~', LOG_ENTRIES_KEPT, '*', 'task', taskId ?? '', 'text', piece),
      );
    }
  }

  #inBackground(promise: Promise<unknown>): void {
    promise.catch((error: unknown) => this.#parts.onError(error));
  }
}

function track<T>(set: Set<Promise<unknown>>, promise: Promise<T>): Promise<T> {
  set.add(promise);
  return promise.finally(() => set.delete(promise));
}
