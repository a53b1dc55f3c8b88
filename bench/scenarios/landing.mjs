import { drain } from '../contestants/sluice.mjs';
import { inArena } from '../harness/arena.mjs';
import { repeat, row } from '../harness/report.mjs';
import { someTasks } from '../harness/tasks.mjs';

const AT_ONCE = 8;

export const landing = {
  title: '40 instant tasks, 8 at once, with a validation of 5 s',
  async measure({ runs, scale, scaled }) {
    const tasks = someTasks(scaled(40, AT_ONCE));
    const validation = 5 * scale;
    const { seconds, sinceFirstAgent, validations } = await repeat(runs, () => validatedRun(tasks, validation));
    const ownValidations = Math.ceil(tasks.length / AT_ONCE) * validation;
    // All of Sluice's other overhead counts against landing here.
    const added = sinceFirstAgent.map((taken) => (taken - ownValidations) / validation);
    return [
      row('The whole run', seconds, 's'),
      row('From the first agent to the end', sinceFirstAgent, 's'),
      row("The tasks' own validations, with no overhead", ownValidations, 's'),
      row('Validations run', validations, ''),
      row('Added by landing, in validations', added, '', { atMost: 2 }),
    ];
  },
};

const validatedRun = (tasks, seconds) =>
  inArena(async (arena) => {
    const validate = [`echo ran >> "${arena.shared}/validations" && sleep ${seconds}`];
    const result = await drain(arena, { fileCount: 200, tasks, atOnce: AT_ONCE, settings: { validate } });
    const validations = arena.lines('validations').length;
    if (validations < tasks.length) throw new Error(`Only ${validations} validations ran for ${tasks.length} tasks`);
    return { ...result, validations };
  });
