import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Access, isInside, layered, type Rule, ruleAt } from '../../../apps/worker/src/sandbox/rules.ts';
import { seatbelt } from '../../../apps/worker/src/sandbox/seatbelt.ts';

const rule = (access: Access, path: string): Rule => ({ access, path, spelled: path, isFolder: true });

test('applying the layers in order gives each path the access of its deepest rule', () => {
  const path = fc
    .array(fc.constantFrom('/a', '/ab', '/b'), { minLength: 1, maxLength: 4 })
    .map((parts) => parts.join(''));
  const rules = fc.array(
    fc.tuple(fc.constantFrom<Access>('read', 'write', 'hide', 'scratch'), path).map((pair) => rule(...pair)),
  );
  const property = fc.property(rules, path, (all, place) => {
    const applied = layered(all).findLast((layer) => isInside(place, layer.path));
    expect(applied?.access ?? 'read').toBe(ruleAt(all, place)?.access ?? 'read');
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('a Seatbelt profile opens the slot after it hides the home, and holds no path itself', () => {
  const rules = [rule('write', '/state/") (allow default'), rule('hide', '/state')];
  const [, profile, ...parameters] = seatbelt.argumentsFor({ rules, tree: '', network: true, env: {} });
  expect(parameters).toEqual(['-D', 'P0=/state', '-D', 'P1=/state/") (allow default']);
  expect(profile).toMatch(/deny file-read\* \(subpath \(param "P0".*allow file-write\* \(subpath \(param "P1"/s);
  expect(profile).not.toContain('/state');
});
