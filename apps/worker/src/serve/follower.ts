import type { Logger } from 'pino';
import { type UserError, messageOf } from '#shared/errors';
import type { RunSpec } from '#shared/protocol/run-spec';
import type { Semaphore } from '#shared/redis/semaphore';
import type { Store } from '#shared/redis/store';
import { Turns } from '#shared/waiting';
import type { Site } from '../site.ts';
import { Refusal, type Service, prepareService, readSpec } from './admission.ts';
import type { AgentPauses } from './agent-pauses.ts';
import type { CommitSupply } from './commit-supply.ts';

interface Parts {
  site: Site;
  store: Store;
  log: Logger;
  semaphore: Semaphore;
  supply: CommitSupply;
  pauses: AgentPauses;
  stopping: AbortSignal;
  onRefusal(error: UserError): void;
  onChange(): void;
  onNoChange(): Promise<void> | undefined;
}

type Standing =
  | { kind: 'idle' }
  | { kind: 'serving'; specId: string; runId: string; service: Service }
  | { kind: 'unfit'; specId: string; runId?: string; problem: string; tryAgainAt: number };

const TRY_AGAIN_MS = 30_000;

/** Keeps a worker's standing with the project's live run: it joins each new one, if it is fit for it. */
export class Follower {
  standing: Standing = { kind: 'idle' };
  readonly #parts: Parts;
  readonly #turns = new Turns();
  #prepared: Service | undefined;
  #liveSpec = { id: '', replaced: new AbortController() };

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Gets ready for a run that has not started yet. Returns warnings. */
  async prepare(spec: RunSpec): Promise<string[]> {
    this.#prepared = await this.#serviceFor(spec);
    return this.#prepared.warnings;
  }

  /** `specId` is empty while no run is live. */
  follow(specId: string): Promise<void> {
    if (specId !== this.#liveSpec.id) {
      this.#liveSpec.replaced.abort();
      this.#liveSpec = { id: specId, replaced: new AbortController() };
    }
    return this.#turns.take(() => this.#catchUp());
  }

  caughtUp(): Promise<void> {
    return this.#turns.idle();
  }

  async #catchUp(): Promise<void> {
    const { standing } = this;
    const { id: specId, replaced } = this.#liveSpec;
    const signal = AbortSignal.any([replaced.signal, this.#parts.stopping]);
    const isCurrent = standing.kind === 'idle' ? specId === '' : standing.specId === specId;
    const isDueAgain = standing.kind === 'unfit' && performance.now() > standing.tryAgainAt;
    if (signal.aborted) return;
    if (isCurrent && !isDueAgain) return this.#parts.onNoChange();
    const next = await this.#consider(specId, signal);
    if (signal.aborted) return;
    this.standing = next;
    this.#parts.onChange();
  }

  async #consider(specId: string, signal: AbortSignal): Promise<Standing> {
    const { store, log, semaphore } = this.#parts;
    let spec: RunSpec | undefined;
    try {
      spec = await readSpec(store);
      if (spec?.id !== specId) return { kind: 'idle' };
      semaphore.leaseMs = spec.settings.lease_seconds * 1000;
      const service = this.#prepared?.workshop.spec.id === specId ? this.#prepared : await this.#join(spec, signal);
      return { kind: 'serving', specId, runId: spec.runId, service };
    } catch (error) {
      if (error instanceof Refusal) this.#parts.onRefusal(error);
      else if (!signal.aborted) log.warn(`Cannot serve this run. ${messageOf(error)}`);
      const tryAgainAt = performance.now() + TRY_AGAIN_MS;
      return { kind: 'unfit', specId, runId: spec?.runId, problem: messageOf(error), tryAgainAt };
    }
  }

  async #join(spec: RunSpec, signal: AbortSignal): Promise<Service> {
    const { site, supply, log } = this.#parts;
    if (spec.cloneId !== site.clone.id) {
      if (!(await supply.findCommonHistory(site.checkout, spec.lineage))) {
        const cause = `${site.checkout.root} is a clone of a different repository: it shares no commit with the run`;
        throw new Refusal(
          `${cause}. Start the worker in a clone of the run's repository, or fetch more of its history.`,
        );
      }
      await supply.obtain([spec.base], signal);
    }
    const service = await this.#serviceFor(spec);
    for (const warning of service.warnings) log.warn(warning);
    log.info(`Serving run ${spec.runId} with ${service.roster.hired.map(({ agent }) => agent.name).join(', ')}.`);
    return service;
  }

  #serviceFor(spec: RunSpec): Promise<Service> {
    const { site, store, pauses } = this.#parts;
    return prepareService(site, store, spec, () => pauses.active());
  }
}
