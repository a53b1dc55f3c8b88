import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LANES_REMEMBERED, chooseAgent } from '../../../apps/worker/src/lanes/choose-agent.ts';

const SEEDED = { seed: 1, numRuns: 200 };
const NAMES = ['a', 'b', 'c'];
const name = fc.constantFrom(...NAMES);
const weight = fc.integer({ min: 1, max: 9 });
const weights = fc.record({ a: weight, b: weight, c: weight });

test.for([
  { title: 'the heaviest goes first', choice: { weights: { a: 1, b: 3 } }, chosen: 'b' },
  { title: 'the one that is behind goes next', choice: { recent: ['a'] }, chosen: 'b' },
  { title: 'a conversation goes on', choice: { recent: ['a', 'a'], prefer: 'a' }, chosen: 'a' },
  { title: 'unless its agent is away', choice: { available: ['b'], prefer: 'a' }, chosen: 'b' },
  { title: 'another agent reviews', choice: { recent: ['b', 'b'], avoid: 'a' }, chosen: 'b' },
  { title: 'unless there is no other', choice: { available: ['a'], avoid: 'a' }, chosen: 'a' },
  {
    title: 'or the other has had twice its share',
    choice: { weights: { a: 9, b: 1 }, recent: ['b', 'b', 'b', 'b'], avoid: 'a' },
    chosen: 'a',
  },
  { title: 'a named agent needs no weight', choice: { available: ['a'], weights: { a: 0 } }, chosen: 'a' },
  { title: 'nobody is available', choice: { available: [] }, chosen: undefined },
])('$title', ({ choice, chosen }) => {
  expect(chooseAgent({ available: ['a', 'b'], weights: { a: 1, b: 1 }, recent: [], ...choice })).toBe(chosen);
});

test('the choice is always an available agent', () => {
  const wish = fc.option(name, { nil: undefined });
  const available = fc.subarray(NAMES, { minLength: 1 });
  const choices = fc.record({ available, weights, recent: fc.array(name), prefer: wish, avoid: wish });
  fc.assert(
    fc.property(choices, (choice) => {
      expect(choice.available).toContain(chooseAgent(choice));
    }),
    SEEDED,
  );
});

test('whatever came before, the shares settle within one lane in twenty of the mix', () => {
  fc.assert(
    fc.property(weights, fc.array(name, { maxLength: LANES_REMEMBERED }), (mix, lanes) => {
      const all = [...lanes];
      for (let lane = 0; lane < 300; lane++) {
        all.push(chooseAgent({ available: NAMES, weights: mix, recent: all.slice(-LANES_REMEMBERED) }));
      }
      for (const agent of NAMES) {
        const share = all.slice(-210).filter((one) => one === agent).length / 210;
        expect(Math.abs(share - mix[agent] / (mix.a + mix.b + mix.c))).toBeLessThan(1 / LANES_REMEMBERED);
      }
    }),
    SEEDED,
  );
});
