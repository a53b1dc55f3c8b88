import { namedAgent } from '#shared/roles';
import type { RunSettings } from '#shared/settings/schema';

/** The agent of each of a task's Y candidates, shared out by weight. Pure. Empty when the task has no team. */
export function teamFor(settings: RunSettings, able: readonly string[]): string[] {
  const isBound = namedAgent(settings, 'implementer') !== undefined || settings.read_agent !== 'auto';
  if (settings.runner === 'single' || settings.parallelism_kill) return [];
  const weight = (agent: string) => settings.agent_mix[agent] ?? 1;
  const total = able.reduce((sum, agent) => sum + weight(agent), 0);
  const size = isBound ? 1 : Math.min(Math.ceil(total), settings.max_team_workers, settings.global_concurrency);

  const team: string[] = [];
  const behind = (agent: string) => (weight(agent) / total) * size - team.filter((one) => one === agent).length;
  while (team.length < size) {
    const [next] = able.toSorted((a, b) => behind(b) - behind(a));
    if (next === undefined) break;
    team.push(next);
  }
  return team;
}
