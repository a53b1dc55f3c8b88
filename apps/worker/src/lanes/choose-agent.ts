export const LANES_REMEMBERED = 20;

export interface Choice {
  /** The agents that could take the lane now. */
  available: readonly string[];
  weights: Readonly<Record<string, number>>;
  /** The agents of the latest lanes. */
  recent: readonly string[];
  /** Taken if it is available, as when a repair continues a conversation. */
  prefer?: string;
  /** The implementer, when the lane is a review. */
  avoid?: string;
}

/** The agent that is furthest behind its share of the recent lanes. Pure. */
export function chooseAgent({ available, weights, recent, prefer, avoid }: Choice): string | undefined {
  if (prefer !== undefined && available.includes(prefer)) return prefer;
  const total = available.reduce((sum, agent) => sum + (weights[agent] ?? 1), 0);
  const share = (agent: string) => (weights[agent] ?? 1) / total;
  const used = (agent: string) => recent.filter((other) => other === agent).length;
  const behind = (agent: string) => share(agent) * (recent.length + 1) - used(agent);
  // A second opinion is worth bending the mix for, up to twice an agent's share.
  const others = available.filter((agent) => agent !== avoid && used(agent) < 2 * share(agent) * LANES_REMEMBERED);
  return (avoid !== undefined && others.length > 0 ? others : available).toSorted((a, b) => behind(b) - behind(a))[0];
}
