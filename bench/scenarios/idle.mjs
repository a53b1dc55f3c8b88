import { setTimeout as sleep } from 'node:timers/promises';
import { checkSluice, setUpSluice } from '../contestants/sluice.mjs';
import { inArena } from '../harness/arena.mjs';
import { familyOf, memoryOf, processorSeconds, withProc } from '../harness/proc.mjs';
import { repeat, row, sum } from '../harness/report.mjs';
import { someTasks } from '../harness/tasks.mjs';
import { runOnWorkers, startRedis, startWorkers } from '../harness/workers.mjs';

const SETTLE_MS = 2000;

export const idle = {
  title: 'A worker with nothing to do for a minute, after it has served a run of 20 tasks',
  measure: withProc(async ({ runs, scale, scaled }) => {
    const samples = await repeat(runs, () => inArena((arena) => idleWorker(arena, scaled(20, 2), 60 * scale)));
    return [
      row('Share of a core, with its child processes', samples.share, '%', { atMost: 1 }),
      row('Resident memory', samples.memory, 'MB', { atMost: 150 }),
      row('With its child processes, shared pages counted in each', samples.familyMemory, 'MB'),
    ];
  }),
};

async function idleWorker(arena, count, seconds) {
  const tasks = someTasks(count);
  setUpSluice(arena, { fileCount: 200, tasks });
  const url = await startRedis(arena);
  const [worker] = await startWorkers(arena, { count: 1, slots: 4, url });
  await runOnWorkers(arena, url);
  checkSluice(arena, tasks);
  await sleep(SETTLE_MS);

  const inFamily = (figureOf) => sum(familyOf(worker.pid).map(figureOf));
  const before = inFamily(processorSeconds);
  await sleep(seconds * 1000);
  if (!worker.isRunning()) throw worker.failure('ended while it was idle');
  const share = (100 * (inFamily(processorSeconds) - before)) / seconds;
  return { share, memory: memoryOf(worker.pid), familyMemory: inFamily(memoryOf) };
}
