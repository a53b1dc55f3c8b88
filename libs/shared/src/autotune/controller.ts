import type { Effort } from '../settings/schema.ts';
import type { AutotuneConfig, LaneStats, Move, Recommendation } from './state.ts';

const CLAUDE_LADDER: readonly Effort[] = ['low', 'medium', 'high', 'xhigh', 'max'];
const CODEX_LADDER: readonly Effort[] = ['minimal', 'low', 'medium', 'high', 'xhigh'];

export interface Tuning {
  recommendations: Recommendation[];
  /** Changes of effort; only under `apply`. */
  moves: Move[];
  cooldowns: Record<string, number>;
}

/** One step of the controller, taken after each cycle. Pure. Both records are keyed by role. */
export function tune(
  stats: Record<string, LaneStats>,
  cooldowns: Record<string, number>,
  config: AutotuneConfig,
): Tuning {
  const cooling = Object.entries(cooldowns).filter(([, cycles]) => cycles > 1);
  const tuning: Tuning = {
    recommendations: [],
    moves: [],
    cooldowns: Object.fromEntries(cooling.map(([role, cycles]) => [role, cycles - 1])),
  };
  for (const [role, lane] of Object.entries(stats)) {
    if (!isSlow(role, lane, stats, config.k)) continue;
    const direction = oftenFails(lane, config) ? 'strengthen' : 'accelerate';
    const recommendation = { role, agent: lane.agent, direction } as const;
    tuning.recommendations.push(recommendation);

    const move = config.mode === 'apply' && !cooldowns[role] ? moveFor(recommendation, config) : undefined;
    if (!move) continue;
    tuning.moves.push(move);
    if (config.cooldown > 0) tuning.cooldowns[role] = config.cooldown;
  }
  return tuning;
}

const timeOf = (lane: LaneStats) => lane.runs.at(-1)?.ms ?? 0;

function isSlow(role: string, lane: LaneStats, stats: Record<string, LaneStats>, k: number): boolean {
  const others = Object.entries(stats).filter(([name, other]) => name !== role && other.agent === lane.agent);
  const times = others.map(([, other]) => timeOf(other)).toSorted((a, b) => a - b);
  const [lower, upper] = [times[Math.ceil(times.length / 2) - 1], times[Math.floor(times.length / 2)]];
  return lower !== undefined && upper !== undefined && timeOf(lane) > (k * (lower + upper)) / 2;
}

function oftenFails(lane: LaneStats, config: AutotuneConfig): boolean {
  const runs = lane.runs.slice(-config.failWindow);
  const failures = runs.filter((run) => run.failed).length;
  return runs.length >= config.failMinSample && failures / runs.length > config.failThreshold;
}

/** One rung from the role's baseline, so that moves never add up. */
function moveFor(recommendation: Recommendation, config: AutotuneConfig): Move | undefined {
  const { role, agent, direction } = recommendation;
  if (role === 'implementer' && direction === 'accelerate') return undefined;
  const ladder = agent === 'codex' ? CODEX_LADDER : CLAUDE_LADDER;
  // Without a baseline a CLI uses its own default.
  const from = config.baselines[role] ?? (agent === 'codex' ? 'low' : 'medium');
  const rung = from === 'max' ? ladder.length - 1 : Math.max(0, ladder.indexOf(from));
  const to = ladder[rung + (direction === 'strengthen' ? 1 : -1)];
  return to && { ...recommendation, from, to };
}
