import { isDeepStrictEqual } from 'node:util';
import type { Lane } from '../protocol/events.ts';
import { tune } from './controller.ts';
import type { AutotuneState } from './state.ts';

const MOVES_KEPT = 50;

export function observeLane(state: AutotuneState, lane: Lane): AutotuneState {
  const failed = lane.end === 'failed' || lane.end === 'timeout';
  // A usage limit or a cancel says nothing about the lane.
  if (lane.endedAt === undefined || (!failed && lane.end !== 'finished')) return state;
  const known = state.stats[lane.role];
  const earlier = known?.agent === lane.agent ? known.runs : [];
  const runs = [...earlier, { ms: lane.endedAt - lane.startedAt, failed }].slice(-state.config.failWindow);
  return { ...state, stats: { ...state.stats, [lane.role]: { agent: lane.agent, runs } } };
}

export function observeCycle(state: AutotuneState): AutotuneState {
  const { recommendations, moves, cooldowns } = tune(state.stats, state.cooldowns, state.config);
  const efforts = { ...state.efforts };
  for (const { role, agent, to } of moves) efforts[role] = { ...efforts[role], [agent]: to };
  const news = recommendations.filter((one) => !state.recommendations.some((known) => isDeepStrictEqual(known, one)));
  return {
    ...state,
    cooldowns,
    efforts,
    recommendations: [...state.recommendations, ...news],
    moves: [...state.moves, ...moves].slice(-MOVES_KEPT),
  };
}
