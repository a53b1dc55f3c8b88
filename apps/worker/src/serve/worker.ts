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
import { type Pulse, forgetWorker } from '#shared/redis/workers';
import type { Settings } from '#shared/settings/schema';
import { Turns, atMost } from '#shared/waiting';
import type { Site } from '../site.ts';
import { Refusal, type Service, lowDisk, prepareService, readSpec } from './admission.ts';
import { AgentPauses } from './agent-pauses.ts';
import { CommitSupply } from './commit-supply.ts';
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

type Standing =
  | { kind: 'idle' }
  | { kind: 'serving'; specId: string; runId: string; service: Service }
  | { kind: 'unfit'; specId: string; runId?: string; problem: string; tryAgainAt: number };

const TRY_AGAIN_MS = 30_000;
const GOODBYE_MS = 500;

/** Follows a project's runs, and serves each one that it is fit for. */
export class Worker {
  readonly #options: WorkerOptions;
  readonly #id = randomUUID();
  readonly #name = `${hostname()}:${process.pid}`;
  readonly #semaphore: Semaphore;
  readonly #pauses: AgentPauses;
  readonly #journals: Journals;
  readonly #supply: CommitSupply;
  readonly #heartbeat: Heartbeat;
  readonly #jobs: JobRunner;
  readonly #following = new Turns();
  readonly #stopping = new AbortController();
  #standing: Standing = { kind: 'idle' };
  #left: Promise<void> | undefined;
  #prepared: Service | undefined;
  #subscription: Subscription | undefined;
  #liveSpec = { id: '', replaced: new AbortController() };

  constructor(options: WorkerOptions) {
    const { site, store, settings, log } = options;
    const clock = new RedisClock();
    const semaphore = new Semaphore(store.redis, store.keys.permits, settings.lease_seconds * 1000);
    const onError = (error: unknown) => log.debug(messageOf(error));
    const heartbeat = new Heartbeat({
      store,
      clock,
      semaphore,
      onError,
      presence: () => this.#presence(),
      keepAliveFor: (ms) => site.supervisor.keepAliveFor(ms),
      onPulse: (pulse) => this.#onPulse(pulse),
    });
    this.#options = options;
    this.#semaphore = semaphore;
    this.#heartbeat = heartbeat;
    this.#pauses = new AgentPauses(store, clock);
    this.#supply = new CommitSupply(store, site.clone);
    this.#journals = new Journals({
      project: site.project,
      now: () => clock.now(),
      onChange: () => heartbeat.beatSoon(),
    });
    this.#jobs = new JobRunner({
      id: this.#id,
      name: this.#name,
      store,
      clock,
      semaphore,
      heartbeat,
      onError,
      journals: this.#journals,
      supply: this.#supply,
      pauseAgent: (pause) => void this.#pauses.add(pause, () => heartbeat.beat()).catch(onError),
    });
  }

  /** Throws now whatever would keep this worker from serving a run that has not started yet. Returns warnings. */
  async prepare(spec: RunSpec): Promise<string[]> {
    const { site, store, settings } = this.#options;
    const problem = lowDisk(site.clone.folder, settings.min_free_disk_mb);
    if (problem) throw new UserError(problem);
    this.#prepared = await prepareService(site, store, spec, () => this.#pauses.active());
    return this.#prepared.warnings;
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
    const standing = this.#standing;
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
    if (this.#standing.kind !== 'serving') return undefined;
    return this.#standing.service.roster.lockOut() ?? lowDisk(site.clone.folder, settings.min_free_disk_mb);
  }

  #onPulse({ specId, pauses }: Pulse): void {
    this.#pauses.replace(pauses);
    if (specId !== this.#liveSpec.id) {
      this.#liveSpec.replaced.abort();
      this.#liveSpec = { id: specId, replaced: new AbortController() };
    }
    this.#following.take(() => this.#follow()).catch((error: unknown) => this.#options.log.debug(messageOf(error)));
  }

  async #follow(): Promise<void> {
    const standing = this.#standing;
    const { id: specId, replaced } = this.#liveSpec;
    const signal = AbortSignal.any([replaced.signal, this.#stopping.signal]);
    const isCurrent = standing.kind === 'idle' ? specId === '' : standing.specId === specId;
    if (signal.aborted) return;
    if (isCurrent && !(standing.kind === 'unfit' && performance.now() > standing.tryAgainAt)) {
      return this.#subscription?.takeCycles(this.#halt() === undefined);
    }
    const next = await this.#consider(specId, signal);
    if (signal.aborted) return;
    this.#standing = next;
    this.#subscribe(next.kind === 'serving' ? next.runId : undefined);
    void this.#heartbeat.beat();
  }

  async #consider(specId: string, signal: AbortSignal): Promise<Standing> {
    const { store, log } = this.#options;
    let spec: RunSpec | undefined;
    try {
      spec = await readSpec(store);
      if (spec?.id !== specId) return { kind: 'idle' };
      this.#semaphore.leaseMs = spec.settings.lease_seconds * 1000;
      const service = this.#prepared?.workshop.spec.id === specId ? this.#prepared : await this.#join(spec, signal);
      return { kind: 'serving', specId, runId: spec.runId, service };
    } catch (error) {
      if (error instanceof Refusal) this.#options.onRefusal(error);
      else if (!signal.aborted) log.warn(`Cannot serve this run. ${messageOf(error)}`);
      return {
        kind: 'unfit',
        specId,
        runId: spec?.runId,
        problem: messageOf(error),
        tryAgainAt: performance.now() + TRY_AGAIN_MS,
      };
    }
  }

  async #join(spec: RunSpec, signal: AbortSignal): Promise<Service> {
    const { site, store, log } = this.#options;
    if (spec.cloneId !== site.clone.id) {
      if (!(await this.#supply.findCommonHistory(site.checkout, spec.lineage))) {
        const cause = `${site.checkout.root} is a clone of a different repository: it shares no commit with the run`;
        throw new Refusal(
          `${cause}. Start the worker in a clone of the run's repository, or fetch more of its history.`,
        );
      }
      await this.#supply.obtain([spec.base], signal);
    }
    const service = await prepareService(site, store, spec, () => this.#pauses.active());
    for (const warning of service.warnings) log.warn(warning);
    log.info(`Serving run ${spec.runId} with ${service.roster.hired.map(({ agent }) => agent.name).join(', ')}.`);
    return service;
  }

  #subscribe(runId: string | undefined): void {
    if (this.#subscription?.runId === runId) return;
    const { store, settings, log } = this.#options;
    const onError = (error: unknown) => log.debug(messageOf(error));
    this.#subscription?.close().catch(onError);
    const options = { concurrency: settings.concurrency, onError, onJob: (job: Job) => this.#onJob(job) };
    this.#subscription = runId === undefined ? undefined : new Subscription(store, { runId, ...options });
  }

  async #onJob(job: Job): Promise<void> {
    if (await this.#tryJob(job)) return;
    // The heartbeat brings news of a resumed run, and tells the producer if this worker can take no more.
    await this.#heartbeat.beat();
    await this.#following.idle();
    if (!(await this.#tryJob(job))) await this.#jobs.decline(job);
  }

  async #tryJob(job: Job): Promise<boolean> {
    const standing = this.#standing;
    if (standing.kind !== 'serving' || (job.kind === 'cycle' && this.#halt())) return false;
    return (await this.#jobs.run(job, standing.service)) !== 'outdated';
  }
}
