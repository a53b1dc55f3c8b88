import { checkSluice, setUpSluice } from '../contestants/sluice.mjs';
import { inArena } from '../harness/arena.mjs';
import { repeat, row, sum } from '../harness/report.mjs';
import { someTasks } from '../harness/tasks.mjs';
import { runOnWorkers, startRedis, startWorkers } from '../harness/workers.mjs';

const SLOTS_EACH = 8;
const TASKS_PER_SLOT = 4;

export const fleet = {
  title: '16 workers with 8 cold slots each, M=128, 512 tasks whose implementers sleep 30 s',
  async measure({ runs, scale, scaled }) {
    const samples = await repeat(runs, () => inArena((arena) => runFleet(arena, scaled(16, 2), 30 * scale)));
    return [
      row('The whole run', samples.seconds, 's'),
      row('Until as many agents had started as there are slots', samples.rampUp, 's'),
      row('Slots busy while tasks are ready', samples.busy, '%', { atLeast: 90 }),
      row('The same, leaving out that ramp', samples.busyOnceFull, '%'),
    ];
  },
};

async function runFleet(arena, count, agentSeconds) {
  const slots = count * SLOTS_EACH;
  const tasks = someTasks(slots * TASKS_PER_SLOT, () => ({ seconds: agentSeconds }));
  setUpSluice(arena, { fileCount: 200, tasks, settings: { global_concurrency: slots } });
  const url = await startRedis(arena);
  await startWorkers(arena, { count, slots: SLOTS_EACH, url });
  const { seconds, endedAt } = await runOnWorkers(arena, url);
  checkSluice(arena, tasks);

  // Tasks are ready from the start of the run until the last of them is taken.
  const spans = arena.spans(tasks).sort((a, b) => a.start - b.start);
  const [began, full, lastTaken] = [endedAt - seconds, spans[slots - 1].start, spans.at(-1).start];
  const busySince = (from) => {
    const worked = spans.map(({ start, end }) => Math.max(0, Math.min(end, lastTaken) - Math.max(start, from)));
    return (100 * sum(worked)) / (slots * (lastTaken - from));
  };
  return { seconds, rampUp: full - began, busy: busySince(began), busyOnceFull: busySince(full) };
}
