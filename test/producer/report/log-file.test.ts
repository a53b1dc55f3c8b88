import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { readLog, startOfLastLines } from '../../../apps/producer/src/report/log-file.ts';

const folder = mkdtempSync(join(tmpdir(), 'sluice-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

test('the last lines are found, however long the lines are', async () => {
  const path = join(folder, 'tail.log');
  const lines = fc.array(fc.constantFrom(0, 1, 5, 87_381, 100_000).map((length) => `${'주'.repeat(length)}\n`));
  const property = fc.asyncProperty(lines, fc.nat(12), async (all, count) => {
    writeFileSync(path, all.join(''));
    const before = all.slice(0, Math.max(0, all.length - count));
    expect(await startOfLastLines(path, count)).toBe(Buffer.byteLength(before.join('')));
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test('a character that arrives in two writes is read whole', async () => {
  const path = join(folder, 'split.log');
  const bytes = [...Buffer.from('주')];
  const writeAByte = () => (appendFileSync(path, Buffer.from(bytes.splice(0, 1))), bytes.length > 0);
  let text = '';
  for await (const piece of readLog(path, 0, writeAByte)) text += piece;
  expect(text).toBe('주');
});
