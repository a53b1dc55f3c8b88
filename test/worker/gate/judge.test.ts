import fc from 'fast-check';
import { expect, test } from 'vitest';
import { passes } from '#shared/protocol/verdict';
import { judge } from '../../../apps/worker/src/gate/judge.ts';
import { outOfScope } from '../../../apps/worker/src/gate/scope.ts';

const rarely = (value) => fc.constantFrom([], [], [], [], [value]);
const roles = ['reviewer', 'security'];

const findings = fc.record({
  taskId: fc.constant('task'),
  audit: fc.record({
    tree: fc.constant('tree'),
    changes: fc.constantFrom([{}], [{}], []),
    privacyHits: rarely({ path: 'a', rule: 'r' }),
    outOfScope: rarely('a'),
    unresolved: rarely('a'),
  }),
  message: fc.constant(''),
  claimsDone: fc.boolean(),
  validation: fc.constantFrom(true, false, null).map((passed) => ({ ran: passed !== null, passed })),
  requiredRoles: fc.subarray(roles),
  reviews: fc
    .tuple(
      ...roles.map((role) =>
        fc
          .constantFrom(true, true, false, undefined)
          .map((ok) => (ok === undefined ? [] : [{ role, ok, findings: [] }])),
      ),
    )
    .map((lists) => lists.flat()),
  warnings: fc.constant([]),
});

test('work is ready exactly when every part of the gate holds, and a privacy hit is never repaired', () => {
  let readyCount = 0;
  fc.assert(
    fc.property(findings, (given) => {
      const { audit, requiredRoles, reviews } = given;
      const isReviewed =
        requiredRoles.length > 0 && requiredRoles.every((role) => reviews.some((one) => one.role === role && one.ok));
      const isClean = audit.privacyHits.length + audit.outOfScope.length + audit.unresolved.length === 0;
      const { evidence, objection } = judge(given);
      expect(evidence.ready).toBe(
        isReviewed && isClean && given.validation.passed !== false && (audit.changes.length > 0 || given.claimsDone),
      );
      if (audit.privacyHits.length > 0) expect(objection).toMatchObject({ reason: 'privacy', repairable: false });
      readyCount += Number(evidence.ready);
    }),
    { seed: 5, numRuns: 2000 },
  );
  expect(readyCount).toBeGreaterThan(50);
});

test.each([
  ['Approved', [], true],
  ['READY-FOR-SHIP', ['warning'], true],
  ['clear', ['blocker'], false],
  ['approve', [], false],
  ['not approved', [], false],
])('the verdict %s with findings %j passes: %s', (verdict, severities, expected) => {
  expect(passes({ verdict, summary: '', findings: severities.map((severity) => ({ severity })) })).toBe(expected);
});

test.each([
  ['src/a.ts', ['src'], true],
  ['src2/a.ts', ['src'], false],
  ['app/[id]/(shop)/page.tsx', ['app/[id]/(shop)/page.tsx'], true],
  ['src/.hidden', ['src/**'], true],
  ['anything', [], true],
  ['db/1.sql', [], false],
  ['db/1.sql', ['**/*.sql'], false],
  ['db/1.sql', ['db/'], true],
  ['sluice.yaml', ['*.yaml'], false],
  ['sluice.yaml', ['sluice.yaml'], true],
])('%s is in scope for the claim %j: %s', (path, claim, expected) => {
  expect(outOfScope([path], claim, ['db/**', 'sluice.yaml'])).toEqual(expected ? [] : [path]);
});
