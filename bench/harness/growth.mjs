import { drain } from '../contestants/sluice.mjs';
import { inArena } from './arena.mjs';
import { watchMemory, withProc } from './proc.mjs';
import { median, repeat, row } from './report.mjs';
import { someTasks } from './tasks.mjs';

const SIZES = [200, 2000, 10_000];

/** A scenario that drains ever longer backlogs. `vary` changes the task at an index, and `files` join the repository. */
export const growthScenario = ({ what, vary, files }) => ({
  title: `200, 2,000 and 10,000 instant tasks, 4 at once, that ${what}`,
  measure: withProc(async ({ runs, scaled }) => {
    const rows = [];
    let baseline;
    for (const count of SIZES.map((size) => scaled(size, 2))) {
      const work = { fileCount: 200, tasks: someTasks(count, vary), atOnce: 4, files };
      const samples = await repeat(runs, () => inArena((arena) => drain(arena, work, watchMemory)));
      // Start-up is left out, since it would make the shortest backlog an easy baseline.
      const perTask = samples.sinceFirstAgent.map((seconds) => (seconds * 1000) / count);
      const growth = baseline && (median(perTask) / baseline - 1) * 100;
      rows.push(
        row(`${count} tasks: the whole run`, samples.seconds, 's'),
        row(`${count} tasks: per task, from the first agent`, perTask, 'ms'),
        ...(baseline ? [row(`${count} tasks: more per task than the shortest`, growth, '%', { atMost: 20 })] : []),
        row(`${count} tasks: peak of the producer with its worker`, samples.peak, 'MB', { atMost: 300 }),
      );
      baseline ??= median(perTask);
      console.error(`    ${count} tasks: ${median(perTask).toFixed(1)} ms each`);
    }
    return rows;
  }),
});
