import type { AgentPause } from '#shared/protocol/presence';
import type { RedisClock } from '#shared/redis/clock';
import type { Store } from '#shared/redis/store';
import { pauseAgent } from '#shared/redis/workers';

/** This worker's copy of the fleet's agent pauses. One that it finds itself counts at once. */
export class AgentPauses {
  readonly #store: Store;
  readonly #clock: RedisClock;
  readonly #unconfirmed = new Set<AgentPause>();
  #fromFleet: AgentPause[] = [];

  constructor(store: Store, clock: RedisClock) {
    this.#store = store;
    this.#clock = clock;
  }

  active(): AgentPause[] {
    const now = this.#clock.now();
    return [...this.#fromFleet, ...this.#unconfirmed].filter(({ until }) => until === undefined || until > now);
  }

  replace(pauses: AgentPause[]): void {
    this.#fromFleet = pauses;
  }

  /** `refresh` reads the fleet's pauses again, which then include this one. */
  async add(pause: AgentPause, refresh: () => Promise<void>): Promise<void> {
    this.#unconfirmed.add(pause);
    await pauseAgent(this.#store, pause);
    await refresh();
    this.#unconfirmed.delete(pause);
  }
}
