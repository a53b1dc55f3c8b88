import { expect, test } from 'vitest';
import { wordsOf } from '../../../apps/producer/src/plan/backlog-commands.ts';
import { failingTestHints } from '../../../apps/producer/src/plan/hints.ts';

const TEST_FIRST = 'Write these tests first, and ensure they fail.';

test.each([
  ['Write a failing test for totals', '', true],
  ['Add TestTotals (RED test)', '', true],
  ['Contract test for POST /orders', TEST_FIRST, true],
  ['Create internal/cart_test.go', TEST_FIRST, true],
  ['Add tests for totals', '', false],
  ['Fix the failing tests', '', false],
  ['The test should fail when the cart is empty', '', false],
  ['Create a Makefile with targets build, test, lint', TEST_FIRST, false],
  ['Run the adapter tests', TEST_FIRST, false],
])('"%s" under "%s" asks for a failing test: %s', (title, context, expected) => {
  const tasks = [
    { id: 'a', title, body: '', context },
    { id: 'b', title: 'Build it', body: '', context: '' },
  ];
  expect(failingTestHints(tasks, () => false)).toEqual(expected ? [expect.stringContaining('together: [[a, b]]')] : []);
});

test.each([
  ['npm test -- --grep="a b"', ['npm', 'test', '--', '--grep=a b']],
  ["pytest \\\n  -k 'a or $b' # quick", ['pytest', '-k', 'a or $b']],
  ['npm test && rm -r x', undefined],
  ['npm test; rm x', undefined],
  ['npm test > out', undefined],
  ['npm test "$(id)"', undefined],
  ['npm test `id`', undefined],
  ['npm test\nrm x', undefined],
  ['CI=1 npm test', undefined],
  ['pytest test/*.py', undefined],
])('the words of %j are %j', (line, words) => {
  expect(wordsOf(line)).toEqual(words);
});
