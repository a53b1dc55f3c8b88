import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { Logger } from 'pino';
import { UserError, messageOf } from '#shared/errors';
import { thisProcess } from '#shared/locks';
import type { Job } from '#shared/protocol/jobs';
import type { Presence } from '#shared/protocol/presence';
import type { RunSpec } from '#shared/protocol/run-spec';
import { RedisClock } from '#shared/redis/clock';
import { Semaphore } from '#shared/redis/semaphore';
import type { Store } from '#shared/redis/store';
import { forgetWorker } from '#shared/redis/workers';
import type { Settings } from '#shared/settings/schema';
import { atMost } from '#shared/waiting';
import type { Site } from '../site.ts';
import { lowDisk } from './admission.ts';
import { AgentPauses } from './agent-pauses.ts';
import { CommitSupply } from './commit-supply.ts';
import { Follower } from './follower.ts';
import { Heartbeat } from './heartbeat.ts';
import { JobRunner } from './job-runner.ts';
import { Journals } from './journals.ts';
import { Subscription } from './subscription.ts';

export interface WorkerOptions {
  site: Site;
  store: Store;
  settings: Pick<Settings, 'concurrency' | 'lease_seconds' | 'min_free_disk_mb'>;
  log: Logger;
  /** Called if this worker can never serve the live run. */
  onRefusal(error: UserError): void;
}

const GOODBYE_MS = 500;

/** One member of the fleet: it says what it can do, and takes the jobs of the run that it serves. */
export class Worker {
  readonly #options: WorkerOptions;
  readonly #id = randomUUID();
  readonly #name = `${hostname()}:${process.pid}`;
  readonly #semaphore: Semaphore;
  readonly #journals: Journals;
  readonly #supply: CommitSupply;
  readonly #heartbeat: Heartbeat;
  readonly #follower: Follower;
  readonly #jobs: JobRunner;
  readonly #stopping = new AbortController();
  readonly #onError = (error: unknown) => this.#options.log.debug(messageOf(error));
  #left: Promise<void> | undefined;
  #subscription: Subscription | undefined;

  constructor(options: WorkerOptions) {
    const { site, store, settings } = options;
    const clock = new RedisClock();
    const pauses = new AgentPauses(store, clock);
    const semaphore = new Semaphore(store.redis, store.keys.permits, settings.lease_seconds * 1000);
    const supply = new CommitSupply(store, site.clone);
    const common = { store, clock, semaphore, supply, onError: this.#onError };
    const heartbeat = new Heartbeat({
      ...common,
      presence: () => this.#presence(),
      keepAliveFor: (ms) => site.supervisor.keepAliveFor(ms),
      onPulse: (pulse) => {
        pauses.replace(pulse.pauses);
        this.#follower.follow(pulse.specId).catch(this.#onError);
      },
    });
    this.#options = options;
    this.#semaphore = semaphore;
    this.#supply = supply;
    this.#heartbeat = heartbeat;
    this.#follower = new Follower({
      ...options,
      ...common,
      pauses,
      stopping: this.#stopping.signal,
      onChange: () => {
        this.#subscribe();
        void heartbeat.beat();
      },
      onNoChange: () => this.#subscription?.takeCycles(this.#halt() === undefined),
    });
    this.#journals = new Journals({
      project: site.project,
      now: () => clock.now(),
      onChange: () => heartbeat.beatSoon(),
    });
    this.#jobs = new JobRunner({
      ...common,
      id: this.#id,
      name: this.#name,
      heartbeat,
      journals: this.#journals,
      pauseAgent: (pause) => void pauses.add(pause, () => heartbeat.beat()).catch(this.#onError),
    });
  }

  /** Throws now whatever would keep this worker from serving a run that has not started yet. Returns warnings. */
  async prepare(spec: RunSpec): Promise<string[]> {
    const { site, settings } = this.#options;
    const problem = lowDisk(site.clone.folder, settings.min_free_disk_mb);
    if (problem) throw new UserError(problem);
    return this.#follower.prepare(spec);
  }

  async start(): Promise<void> {
    const { redis, keys } = this.#options.store;
    const beat = () => void this.#heartbeat.beat();
    const subscriber = redis.duplicate().on('message', beat);
    redis.client.on('ready', beat);
    this.#stopping.signal.addEventListener('abort', () => {
      redis.client.off('ready', beat);
      subscriber.disconnect();
    });
    // A user without the right to this channel still hears of every change, one heartbeat later.
    await subscriber.subscribe(keys.changes).catch(() => {});
    await this.#heartbeat.beat();
  }

  /** Saves the work in flight and leaves, also while Redis is down. */
  stop(): Promise<void> {
    return (this.#left ??= this.#leave());
  }

  async #leave(): Promise<void> {
    this.#stopping.abort();
    void this.#heartbeat.beat();
    await this.#jobs.stop();
    this.#heartbeat.stop();
    this.#semaphore.close();
    this.#supply.close();
    await atMost(GOODBYE_MS, Promise.all([this.#subscription?.close(), forgetWorker(this.#options.store, this.#id)]));
  }

  #presence(): Presence {
    const { standing } = this.#follower;
    const halt = this.#halt();
    const hired = standing.kind === 'serving' ? standing.service.roster.hired : [];
    const isTaking = standing.kind === 'serving' && !halt && !this.#stopping.signal.aborted;
    return {
      id: this.#id,
      name: this.#name,
      process: thisProcess(),
      semaphoreOwner: this.#semaphore.owner,
      runId: standing.kind === 'idle' ? undefined : standing.runId,
      capacity: isTaking ? this.#options.settings.concurrency : 0,
      agents: hired.map(({ agent, account }) => ({ name: agent.name, account })),
      problem: standing.kind === 'unfit' ? standing.problem : halt,
      halted: halt !== undefined,
      activities: this.#journals.activities,
    };
  }

  /** Why this worker can take no more of the run that it serves. */
  #halt(): string | undefined {
    const { site, settings } = this.#options;
    const { standing } = this.#follower;
    if (standing.kind !== 'serving') return undefined;
    return standing.service.roster.lockOut() ?? lowDisk(site.clone.folder, settings.min_free_disk_mb);
  }

  #subscribe(): void {
    const { standing } = this.#follower;
    const runId = standing.kind === 'serving' ? standing.runId : undefined;
    if (this.#subscription?.runId === runId) return;
    const { store, settings } = this.#options;
    this.#subscription?.close().catch(this.#onError);
    const options = {
      concurrency: settings.concurrency,
      onError: this.#onError,
      onJob: (job: Job) => this.#onJob(job),
    };
    this.#subscription = runId === undefined ? undefined : new Subscription(store, { runId, ...options });
  }

  async #onJob(job: Job): Promise<void> {
    if (await this.#tryJob(job)) return;
    // The heartbeat brings news of a resumed run, and tells the producer if this worker can take no more.
    await this.#heartbeat.beat();
    await this.#follower.caughtUp();
    if (!(await this.#tryJob(job))) await this.#jobs.decline(job);
  }

  async #tryJob(job: Job): Promise<boolean> {
    const { standing } = this.#follower;
    if (standing.kind !== 'serving' || (job.kind === 'cycle' && this.#halt())) return false;
    return (await this.#jobs.run(job, standing.service)) !== 'outdated';
  }
}
