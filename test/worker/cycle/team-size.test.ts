import fc from 'fast-check';
import { expect, test } from 'vitest';
import { settingsSchema } from '#shared/settings/schema';
import { teamFor } from '../../../apps/worker/src/cycle/team-size.ts';

const team = (settings: object, able = ['a', 'b']) =>
  teamFor(settingsSchema.parse({ runner: 'team', agent_mix: { a: 5, b: 5 }, ...settings }), able).join('');

test.for([
  [{}, 'aba'],
  [{ runner: 'omc' }, 'aba'],
  [{ runner: 'single' }, ''],
  [{ parallelism_kill: true }, ''],
  [{ agent_mix: { a: 1, b: 1 } }, 'ab'],
  [{ agent_mix: { a: 1, b: 3 }, max_team_workers: 9 }, 'bbab'],
  [{ global_concurrency: 2 }, 'ab'],
  [{ read_agent: 'b' }, 'a'],
])('%j gives the team "%s"', ([settings, expected]) => {
  expect(team(settings)).toBe(expected);
});

test('only the agents that can work count, and a named implementer works alone', () => {
  expect(team({ agent_mix: { a: 5, b: 2 } }, ['b'])).toBe('bb');
  expect(team({}, [])).toBe('');
  expect(team({ write_agent: 'c' }, ['c'])).toBe('c');
  expect(team({ roles: { implementer: { agent: 'a' } }, agent_mix: { a: 0 } }, ['a'])).toBe('a');
});

test('Y is the sum of the weights within its caps, and each agent is within one of its share', () => {
  const count = fc.integer({ min: 1, max: 12 });
  fc.assert(
    fc.property(fc.record({ a: count, b: count, c: count }), count, count, (mix, most, permits) => {
      const members = team({ agent_mix: mix, max_team_workers: most, global_concurrency: permits }, ['a', 'b', 'c']);
      const total = mix.a + mix.b + mix.c;
      expect(members).toHaveLength(Math.min(total, most, permits));
      for (const [agent, weight] of Object.entries(mix)) {
        expect(Math.abs(members.split(agent).length - 1 - (members.length * weight) / total)).toBeLessThan(1);
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});
