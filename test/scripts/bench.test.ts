import { execa } from 'execa';
import { expect, test } from 'vitest';

test('the benchmark drains a tiny backlog and checks its results', async () => {
  const args = ['bench/main.mjs', 'small', '--scale', '0.04', '--runs', '1', '--peers', 'none'];
  const { stdout, exitCode } = await execa(process.execPath, args, { reject: false });
  expect(stdout).toMatch(/Sluice +[\d.]+ s/);
  expect(exitCode).toBe(0);
});
