import { drain } from '../contestants/sluice.mjs';
import { inArena } from '../harness/arena.mjs';
import { watchMemory, withProc } from '../harness/proc.mjs';
import { median, repeat, row } from '../harness/report.mjs';
import { someTasks } from '../harness/tasks.mjs';

const PRINTERS = {
  Lines: "yes 'A line of about the length that a compiler or a test runner prints as it goes'",
  'One line': "tr '\\0' x < /dev/zero",
};

export const output = {
  title: 'A lane that prints 100 MB, then one that prints 1 GB',
  measure: withProc(async ({ runs, scaled }) => {
    const [less, more] = [scaled(100), scaled(1000)];
    const rows = [row('Silent: peak memory', (await print(runs, '')).peak, 'MB')];
    for (const [name, printer] of Object.entries(PRINTERS)) {
      const printing = (megabytes) => print(runs, `${printer} | head -c ${megabytes * 1e6} || exit 1`);
      const [first, second] = [await printing(less), await printing(more)];
      const growth = (median(second.peak) / median(first.peak) - 1) * 100;
      rows.push(
        row(`${name}, ${less} MB: peak memory`, first.peak, 'MB'),
        row(`${name}, ${more} MB: peak memory`, second.peak, 'MB'),
        row(`${name}, ${more} MB: the whole run`, second.seconds, 's'),
        row(`${name}: growth of the peak`, growth, '%', { atMost: 20 }),
      );
    }
    return rows;
  }),
};

const print = (runs, inAgent) =>
  repeat(runs, () =>
    inArena((arena) => drain(arena, { fileCount: 200, tasks: someTasks(1), atOnce: 1, inAgent }, watchMemory)),
  );
