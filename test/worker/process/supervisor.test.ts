import { readdirSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { askPs } from '../../../apps/worker/src/process/process-table.ts';
import { endStrays } from '../../../apps/worker/src/process/supervisor.ts';
import { aliveOf, daemon, newSupervisor, pidsIn, scratchFolder, startLane, workplaceIn } from './lanes.ts';

function setUp() {
  const workplace = workplaceIn(scratchFolder());
  const supervisor = newSupervisor();
  const run = supervisor.runnerFor(workplace, undefined);
  return { workplace, supervisor, start: (script: string, options = {}) => startLane(run, script, options) };
}

describe('a process', () => {
  test('runs in the tree, reads its input and reports both streams and its exit code', async () => {
    const { start, workplace } = setUp();
    const result = await start('pwd; cat >&2; exit 7', { input: 'héllo' }).ended;
    expect(result).toEqual({ exitCode: 7, stdout: `${workplace.tree}\n`, stderr: 'héllo' });
  });

  test('can open its streams by name', async () => {
    const result = await setUp().start('cat /dev/stdin >/dev/stderr; echo out >/dev/stdout', { input: 'in' }).ended;
    expect(result).toEqual({ exitCode: 0, stdout: 'out\n', stderr: 'in' });
  });

  test('leaves no descriptor open, whether it started or not', async () => {
    const { start } = setUp();
    const countAfter = async (lanes: number) => {
      for (let lane = 0; lane < lanes; lane++)
        await start('', { argv: [lane % 2 ? 'true' : 'no-such-program'], input: 'x' }).ended;
      return readdirSync('/dev/fd').length;
    };
    // Pipes are made 32 lanes at a time.
    expect(await countAfter(2)).toBe(await countAfter(32));
  });

  test('may ignore a large input', async () => {
    expect(await setUp().start('true', { input: 'x'.repeat(5e6) }).ended).toMatchObject({ exitCode: 0 });
  });

  test('has its output decoded across chunks, to the last byte', async () => {
    const argv = [process.execPath, '-e', 'process.stdout.write("한글🙂".repeat(200000))'];
    const { stdout } = await setUp().start('', { argv }).ended;
    expect(stdout === '한글🙂'.repeat(200_000)).toBe(true);
  });

  test('gives 128 + n after signal n', async () => {
    expect(await setUp().start('kill -9 $$').ended).toMatchObject({ exitCode: 137 });
  });

  test.each([
    [['no-such-program-anywhere'], 'no such program'],
    [[import.meta.filename], 'not executable'],
    [['echo', 'a\0b'], 'null bytes'],
    [[], 'empty'],
  ])('gives 127 and the reason if %j cannot start', async (argv, reason) => {
    const result = await setUp().start('', { argv }).ended;
    expect(result).toMatchObject({ exitCode: 127, stderr: expect.stringContaining(reason) });
  });

  test('is not started once its signal has aborted', async () => {
    const result = await setUp().start('echo ran', { signal: AbortSignal.abort() }).ended;
    expect(result).toMatchObject({ exitCode: 143, stdout: '' });
  });

  test('is ended if the reader of its output throws', async () => {
    let pids: number[] = [];
    const onOutput = (text: string) => {
      pids = pidsIn(text);
      throw new Error('reader broke');
    };
    await expect(setUp().start('echo $$; exec sleep 600', { onOutput }).ended).rejects.toThrow('reader broke');
    expect([pids.length, aliveOf(pids)]).toEqual([1, []]);
  });
});

describe('a process tree', () => {
  test.each([
    ['a background job that holds stdout', 'sleep 600 & echo $!'],
    ['a nohup job', 'nohup sleep 600 >/dev/null 2>&1 & echo $!'],
    ['a job with an empty environment', 'env -i /bin/sleep 600 & echo $!'],
    ['a daemon in its own session', daemon()],
    ['a daemon of a lane that ran for long', `${daemon()}; sleep 1.1`],
  ])('ends with its first process: %s', async (_, script) => {
    const { exitCode, stdout } = await setUp().start(script).ended;
    expect([exitCode, pidsIn(stdout).length, aliveOf(pidsIn(stdout))]).toEqual([0, 1, []]);
  });

  test.runIf(process.platform === 'linux')('ends daemons that are still starting when the lane exits', async () => {
    const { start } = setUp();
    const script = 'setsid env env env sleep 600 >/dev/null 2>&1 & echo $!';
    const pids: number[] = [];
    for (let round = 0; round < 25; round++) {
      const lanes = await Promise.all([1, 2, 3, 4].map(() => start(script).ended));
      pids.push(...lanes.flatMap(({ stdout }) => pidsIn(stdout)));
    }
    expect([pids.length, aliveOf(pids)]).toEqual([100, []]);
  });

  test('gets SIGTERM on abort, and time to clean up', async () => {
    const lane = setUp().start(`trap 'sleep 0.05 && echo tidy; exit 3' TERM; ${daemon()}; while :; do sleep 0.1; done`);
    await expect.poll(() => lane.output.stdout).toContain('\n');
    lane.abort();
    const { exitCode, stdout } = await lane.ended;
    expect([exitCode, stdout.endsWith('tidy\n'), aliveOf(pidsIn(stdout))]).toEqual([3, true, []]);
  });

  test('is killed if it ignores SIGTERM', async () => {
    const lane = setUp().start(`trap '' TERM; sleep 600 & echo $!; wait`);
    await expect.poll(() => lane.output.stdout).toContain('\n');
    lane.abort();
    const { exitCode, stdout } = await lane.ended;
    expect([exitCode, aliveOf(pidsIn(stdout))]).toEqual([137, []]);
  });

  test('cannot hang the lane by escaping with its stdout', async () => {
    const { exitCode, stdout } = await setUp().start(daemon('env: {}')).ended;
    onTestFinished(() => aliveOf(pidsIn(stdout)).forEach((pid) => process.kill(pid)));
    expect([exitCode, pidsIn(stdout).length]).toEqual([0, 1]);
  });

  test('ends without touching another lane of the same slot, which close() then ends', async () => {
    const { start, supervisor } = setUp();
    const first = start('exec sleep 600');
    const second = start(`${daemon()}; exec sleep 600`);
    await expect.poll(() => second.output.stdout).toContain('\n');
    const pids = pidsIn(second.output.stdout);
    first.abort();
    await first.ended;
    expect(aliveOf(pids)).toEqual(pids);
    await supervisor.close();
    expect(aliveOf(pids)).toEqual([]);
  });
});

test('endStrays ends the processes of one workplace only', async () => {
  const [ours, theirs] = [setUp(), setUp()];
  const lanes = [ours, theirs].map(({ start }) => start(`${daemon()}; exec sleep 600`));
  const pids = () => lanes.flatMap(({ output }) => pidsIn(output.stdout));
  await expect.poll(pids).toHaveLength(2);
  await endStrays(ours.workplace);
  expect(aliveOf(pids())).toEqual([pids()[1]]);
});

test('ps shows the parent, group and marks of a process, as the sweep on macOS needs', async () => {
  const argv = [
    process.execPath,
    '-e',
    'console.log(`${process.pid}\n${process.env.SLUICE_LANE_MARKS}`); for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)',
  ];
  const lane = setUp().start('', { argv });
  await expect.poll(() => lane.output.stdout).toContain('-');
  const [pid, marks] = lane.output.stdout.split('\n');
  expect(await askPs(process.platform === 'darwin' ? '-E' : 'e')).toContainEqual({
    pid: Number(pid),
    parent: process.pid,
    session: Number(pid),
    marks: marks.split(','),
  });
});
