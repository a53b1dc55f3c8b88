import { spawn } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { distFile } from '#shared/package-root';
import { endStrays } from '../../../apps/worker/src/process/supervisor.ts';
import { aliveOf, daemon, newSupervisor, pidsIn, processRows, scratchFolder, startLane, workplaceIn } from './lanes.ts';

const watchdogsOf = (worker: number) =>
  processRows()
    .filter(([, parent, , command]) => Number(parent) === worker && command.endsWith('watchdog.js'))
    .map(([pid]) => Number(pid));

function startWorker(leaseMs = 0) {
  const folder = scratchFolder();
  const workplace = workplaceIn(folder);
  const outfile = join(folder, 'worker.mjs');
  buildSync({
    entryPoints: [join(import.meta.dirname, 'scripted-worker.ts')],
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
  });
  writeFileSync(join(folder, 'package.json'), '{}');
  symlinkSync(distFile(''), join(folder, 'dist'));
  const child = spawn(process.execPath, [outfile, JSON.stringify(workplace), String(leaseMs)], { detached: true });
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await endStrays(workplace);
  });
  let output = '';
  child.stdout.on('data', (text) => (output += text));

  /** The pids of a new lane: a daemon, a job without the mark, and a leader that ignores SIGTERM. */
  async function startTree() {
    output = '';
    child.stdin.write(`${daemon()}; env -i /bin/sleep 600 & echo $!; trap '' TERM; echo $$; exec sleep 600\n`);
    await expect.poll(() => pidsIn(output)).toHaveLength(3);
    return pidsIn(output);
  }
  return { pid: child.pid!, workplace, startTree };
}

test.each([
  ['the worker', 1],
  ["the worker's process group", -1],
])('kill -9 of %s ends its lanes, and then the watchdog', async (_, sign) => {
  const worker = startWorker();
  const pids = [...(await worker.startTree()), ...(await worker.startTree()), ...watchdogsOf(worker.pid)];
  expect(aliveOf(pids)).toHaveLength(7);
  process.kill(sign * worker.pid, 'SIGKILL');
  await expect.poll(() => aliveOf(pids)).toEqual([]);
});

test('a frozen worker loses its lanes, each time that it freezes', async () => {
  const worker = startWorker(2000);
  for (let round = 0; round < 2; round++) {
    const pids = await worker.startTree();
    process.kill(worker.pid, 'SIGSTOP');
    await expect.poll(() => aliveOf(pids)).toEqual([]);
    process.kill(worker.pid, 'SIGCONT');
  }
});

test('a watchdog that dies is replaced, and the new one knows the running lanes', async () => {
  const worker = startWorker();
  const pids = await worker.startTree();
  const [first] = watchdogsOf(worker.pid);
  process.kill(first, 'SIGKILL');
  await expect.poll(() => watchdogsOf(worker.pid).filter((pid) => pid !== first)).toHaveLength(1);
  // A lane that starts shows that the worker has got past briefing the new watchdog.
  await worker.startTree();
  expect(aliveOf(pids)).toHaveLength(3);
  process.kill(worker.pid, 'SIGKILL');
  await expect.poll(() => aliveOf(pids)).toEqual([]);
});

test('endStrays ends what is left when worker and watchdog die together', async () => {
  const worker = startWorker();
  const pids = await worker.startTree();
  process.kill(worker.pid, 'SIGSTOP');
  for (const pid of [...watchdogsOf(worker.pid), worker.pid]) process.kill(pid, 'SIGKILL');
  expect(aliveOf(pids)).toHaveLength(3);
  await endStrays(worker.workplace);
  expect(aliveOf(pids)).toEqual([]);
});

test('a renewal replaces the deadline; the watchdog starts with the first lane and ends with close()', async () => {
  const supervisor = newSupervisor();
  supervisor.keepAliveFor(1000);
  expect(watchdogsOf(process.pid)).toEqual([]);
  const lane = startLane(supervisor.runnerFor(workplaceIn(scratchFolder()), undefined), 'sleep 1.5');
  supervisor.keepAliveFor(600_000);
  expect([(await lane.ended).exitCode, watchdogsOf(process.pid).length]).toEqual([0, 1]);
  await supervisor.close();
  expect(watchdogsOf(process.pid)).toEqual([]);
});
