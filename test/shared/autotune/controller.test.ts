import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tune } from '#shared/autotune/controller';
import { observeCycle, observeLane } from '#shared/autotune/observe';
import { startAutotune } from '#shared/autotune/state';
import { EFFORTS } from '#shared/settings/schema';

const SEEDED = { seed: 1, numRuns: 300 };
const CONFIG = { mode: 'apply', k: 2, failWindow: 3, failMinSample: 2, failThreshold: 0.5, cooldown: 2, baselines: {} };

/** `history` has an "x" for each failure and a "." for each other run, oldest first. */
const lane = (ms: number, history = '.', agent = 'claude') => ({
  agent,
  runs: history.split('').map((mark) => ({ ms, failed: mark === 'x' })),
});

test.for([
  ['over K times the other', { r: lane(201), b: lane(100) }, 'accelerate'],
  ['at exactly K times', { r: lane(200), b: lane(100) }, undefined],
  ['alone', { r: lane(9000) }, undefined],
  ['beside another agent only', { r: lane(9000), b: lane(1, '.', 'codex') }, undefined],
  ['over the median, not the mean', { r: lane(250), b: lane(100), c: lane(100), d: lane(9000) }, 'accelerate'],
  ['under the median of an even number', { r: lane(290), b: lane(100), c: lane(200) }, undefined],
  ['slow, with 2 failures in 3', { r: lane(900, 'x.x'), b: lane(100) }, 'strengthen'],
  ['slow, with 1 failure in 2', { r: lane(900, '.x'), b: lane(100) }, 'accelerate'],
  ['slow, with too few runs', { r: lane(900, 'x'), b: lane(100) }, 'accelerate'],
  ['slow, with old failures', { r: lane(900, 'xxx..'), b: lane(100) }, 'accelerate'],
  ['failing, but not slow', { r: lane(100, 'xxx'), b: lane(100) }, undefined],
])('a lane that is %s', ([, stats, direction]) => {
  expect(tune(stats, {}, CONFIG).recommendations.find(({ role }) => role === 'r')?.direction).toBe(direction);
});

test.for([
  ['reviewer', 'claude', undefined, '..', 'low'],
  ['reviewer', 'claude', 'low', '..', undefined],
  ['reviewer', 'claude', 'xhigh', 'xx', 'max'],
  ['reviewer', 'claude', 'max', 'xx', undefined],
  ['reviewer', 'codex', 'low', '..', 'minimal'],
  ['reviewer', 'codex', undefined, 'xx', 'medium'],
  ['reviewer', 'codex', 'xhigh', 'xx', undefined],
  ['reviewer', 'codex', 'max', '..', 'high'],
  ['implementer', 'claude', 'high', '..', undefined],
  ['implementer', 'claude', 'high', 'xx', 'xhigh'],
])('a slow %s on %s at %s, with the runs %s, moves to %s', ([role, agent, baseline, history, to]) => {
  const stats = { [role]: lane(900, history, agent), other: lane(100, '.', agent) };
  expect(tune(stats, {}, { ...CONFIG, baselines: { [role]: baseline } }).moves[0]?.to).toBe(to);
});

test('only crashes and timeouts are failures, and a new agent starts a new window', () => {
  const observed = (...lanes: string[][]) =>
    lanes.reduce(
      (state, [agent, end]) =>
        observeLane(state, { role: 'r', agent, end, startedAt: 0, endedAt: 5, verdict: 'blocked' }),
      startAutotune(CONFIG),
    ).stats.r;
  const ends = ['finished', 'failed', 'limited', 'timeout', 'aborted', 'outage', 'finished'];
  expect(observed(...ends.map((end) => ['claude', end]))).toEqual(lane(5, 'xx.'));
  expect(observed(['claude', 'failed'], ['codex', 'finished'])).toEqual(lane(5, '.', 'codex'));
});

const ROLES = ['implementer', 'planner', 'reviewer', 'security'];
const anyLane = fc
  .tuple(fc.integer({ min: 1, max: 1000 }), fc.stringMatching(/^[x.]{1,3}$/), fc.constantFrom('claude', 'codex'))
  .map((parts) => lane(...parts));
const anyStats = fc.dictionary(fc.constantFrom(...ROLES), anyLane, { minKeys: 2 });
const effort = fc.constantFrom('low', 'medium', 'high', 'xhigh');
const anyBaselines = fc.record(Object.fromEntries(ROLES.map((role) => [role, effort])));

test('over any cycles, efforts stay one rung from the baseline, and the cooldown holds', () => {
  const cycles = fc.array(anyStats, { minLength: 5, maxLength: 12 });
  fc.assert(
    fc.property(cycles, anyBaselines, fc.nat(3), (history, baselines, cooldown) => {
      let state = startAutotune({ ...CONFIG, baselines, cooldown });
      const movedAt = {};
      for (const [cycle, stats] of history.entries()) {
        state = observeCycle({ ...state, stats, moves: [] });
        for (const { role } of state.moves) {
          expect(cycle - (movedAt[role] ?? -Infinity)).toBeGreaterThan(cooldown);
          movedAt[role] = cycle;
        }
        for (const [role, byAgent] of Object.entries(state.efforts)) {
          const steps = Object.values(byAgent).map((to) => EFFORTS.indexOf(to) - EFFORTS.indexOf(baselines[role]));
          for (const step of steps) expect(role === 'implementer' ? [1] : [-1, 1]).toContain(step);
        }
      }
    }),
    SEEDED,
  );
});

test("one agent's speed never decides about another", () => {
  fc.assert(
    fc.property(anyStats, (stats) => {
      const claudeOnly = Object.fromEntries(Object.entries(stats).filter(([, { agent }]) => agent === 'claude'));
      const about = (given) => tune(given, {}, CONFIG).recommendations.filter(({ agent }) => agent === 'claude');
      expect(about(stats)).toEqual(about(claudeOnly));
    }),
    SEEDED,
  );
});

test('recommend says what apply says, moves nothing, and leaves its input alone', () => {
  fc.assert(
    fc.property(anyStats, (stats) => {
      const before = JSON.stringify(stats);
      const { recommendations } = tune(stats, {}, CONFIG);
      expect(tune(stats, {}, { ...CONFIG, mode: 'recommend' })).toEqual({ recommendations, moves: [], cooldowns: {} });
      expect(JSON.stringify(stats)).toBe(before);
    }),
    SEEDED,
  );
});
