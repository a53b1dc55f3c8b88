import { sluice } from '../contestants/sluice.mjs';
import { repeat, row } from '../harness/report.mjs';
import { longestChainFirst } from '../harness/simulate.mjs';
import { someTasks } from '../harness/tasks.mjs';

const AT_ONCE = 4;

/** For each shape, its count of tasks, and the seconds and dependencies of task number n. */
const SHAPES = {
  Skewed: [16, (n) => [n % 4 === 1 ? 12 : 4, []]],
  // File order would leave the chain to the end.
  'Chain listed last': [20, (n) => [4, n > 15 ? [n - 1] : []]],
  // Three layers of six, each task needing two of the layer before.
  Layers: [18, (n) => [4 + (n % 3), n > 6 ? [n - 6, n % 6 === 1 ? n - 1 : n - 7] : []]],
};

export const schedule = {
  title: 'Graphs and skewed tasks of 4 s and more, 4 at once, against longest-chain-first with no overhead',
  async measure({ runs, scale }) {
    const rows = [];
    for (const [name, shape] of Object.entries(SHAPES)) {
      const tasks = tasksOf(shape, scale);
      const { seconds } = await repeat(runs, () => sluice.run({ fileCount: 200, tasks, atOnce: AT_ONCE }));
      // No scheduler knows how long an agent will take, so the target counts a chain in tasks.
      const ideal = longestChainFirst(tasks, AT_ONCE, () => 1);
      const foreseen = longestChainFirst(tasks, AT_ONCE, (task) => task.seconds);
      const excess = seconds.map((taken) => (taken / ideal - 1) * 100);
      rows.push(
        row(`${name}: Sluice`, seconds, 's'),
        row(`${name}: simulated`, ideal, 's'),
        row(`${name}: simulated, knowing each duration`, foreseen, 's'),
        row(`${name}: Sluice over simulated`, excess, '%', { atMost: 10 }),
      );
    }
    return rows;
  },
};

const tasksOf = ([count, describe], scale) =>
  someTasks(count, (index) => {
    const [seconds, needs] = describe(index + 1);
    return { seconds: seconds * scale, needs: needs.map((n) => `t${n}`) };
  });
