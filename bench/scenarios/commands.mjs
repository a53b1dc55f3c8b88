import { checkSluice, setUpSluice, startSluice } from '../contestants/sluice.mjs';
import { inArena } from '../harness/arena.mjs';
import { row } from '../harness/report.mjs';
import { someTasks } from '../harness/tasks.mjs';

const WAVE = 4;

/** Files and tasks. */
const INPUTS = [
  [200, 20],
  [100_000, 20],
  [200, 10_000],
  [200, 100_000],
];

const wave = `run --max-iterations ${WAVE}`;

/** In the order of a first day's use. Those that change something can be timed only once. */
const STEPS = [
  { command: '--help' },
  { command: 'plan' },
  { command: wave, label: `run, ${WAVE} tasks, cold`, once: true, landed: WAVE },
  { command: wave, label: `run, ${WAVE} more`, once: true, landed: 2 * WAVE },
  { command: 'status' },
  { command: 'show t1' },
  { command: 'logs t1' },
  { command: 'gate-evidence t1' },
  { command: 'doctor' },
  { command: 'ship --yes', once: true, landed: 2 * WAVE, on: 'main' },
];

export const commands = {
  title: 'Each command, on up to 100,000 files or 100,000 tasks',
  async measure({ runs, scaled }) {
    const rows = [];
    for (const [files, tasks] of INPUTS) {
      const work = { fileCount: scaled(files), tasks: someTasks(scaled(tasks, 2 * WAVE)), atOnce: 2 };
      rows.push(...(await inArena((arena) => timeSteps(arena, work, runs))));
    }
    return rows;
  },
};

async function timeSteps(arena, work, runs) {
  // The tasks that never run need no folders, which would make the repository larger too.
  const tasks = work.tasks.map((task) => ({ ...task, path: `results/0/${task.id}.txt` }));
  setUpSluice(arena, { ...work, tasks, settings: { validate: ['true'] } });
  const rows = [];
  for (const { command, label: name = command, once, landed, on } of STEPS) {
    const label = `${work.fileCount} files, ${tasks.length} tasks: ${name}`;
    try {
      const seconds = [];
      while (seconds.length < (once ? 1 : runs)) {
        seconds.push((await startSluice(arena, command.split(' ')).succeeded()).seconds);
      }
      if (landed) checkSluice(arena, tasks.slice(0, landed), on);
      rows.push(row(label, seconds, 's'));
    } catch (error) {
      rows.push({ label, error: error.message });
    }
  }
  return rows;
}
