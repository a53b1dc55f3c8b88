import type { AgentPause } from '#shared/protocol/presence';
import { agentsFor, isRequired } from '#shared/roles';
import type { RunSettings } from '#shared/settings/schema';
import { type Choice, LANES_REMEMBERED, chooseAgent } from './choose-agent.ts';
import type { Hired } from './hire.ts';

export type Offer =
  | { kind: 'agent'; hired: Hired }
  /** Each agent that is left is at a usage limit. This is the first to come back. */
  | { kind: 'wait'; pause: AgentPause }
  | { kind: 'none' };

/** This worker's agents, and which of them may work right now. */
export class Roster {
  readonly hired: readonly Hired[];
  readonly #settings: RunSettings;
  readonly #activePauses: () => readonly AgentPause[];
  #recent: string[] = [];

  constructor(settings: RunSettings, hired: readonly Hired[], activePauses: () => readonly AgentPause[]) {
    this.hired = hired;
    this.#settings = settings;
    this.#activePauses = activePauses;
  }

  /** The agents for a role that are not locked out. */
  able(role: string): Hired[] {
    const names = agentsFor(this.#settings, role);
    return this.hired.filter((one) => names.includes(one.agent.name) && !this.#lockOutOf(one));
  }

  offer(role: string, wishes: Pick<Choice, 'prefer' | 'avoid'>, excluded: ReadonlySet<string>): Offer {
    const able = this.able(role).filter(({ agent }) => !excluded.has(agent.name));
    const available = able.filter((one) => !this.isPaused(one)).map(({ agent }) => agent.name);
    const name = chooseAgent({ available, weights: this.#settings.agent_mix, recent: this.#recent, ...wishes });
    const hired = able.find(({ agent }) => agent.name === name);
    if (hired) {
      this.#recent = [...this.#recent, hired.agent.name].slice(-LANES_REMEMBERED);
      return { kind: 'agent', hired };
    }
    const [pause] = able.flatMap((one) => this.#pausesOf(one)).toSorted((a, b) => (a.until ?? 0) - (b.until ?? 0));
    return pause ? { kind: 'wait', pause } : { kind: 'none' };
  }

  isPaused(hired: Hired): boolean {
    return this.#pausesOf(hired).length > 0;
  }

  /** Why this worker can finish no more tasks, if it cannot. */
  lockOut(): string | undefined {
    const roles = Object.keys(this.#settings.roles);
    const role = roles.find((name) => isRequired(this.#settings, name) && this.able(name).length === 0);
    if (role === undefined) return undefined;
    const causes = this.hired
      .flatMap((one) => this.#lockOutOf(one) ?? [])
      .map(({ agent, detail }) => `${agent}: ${detail}`);
    return `no agent is left to be the ${role} (${causes.join('; ')})`;
  }

  #pausesOf({ agent, account }: Hired): AgentPause[] {
    return this.#activePauses().filter((pause) => pause.agent === agent.name && pause.account === account);
  }

  #lockOutOf(hired: Hired): AgentPause | undefined {
    return this.#pausesOf(hired).find(({ until }) => until === undefined);
  }
}
