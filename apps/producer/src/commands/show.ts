import { z } from 'zod';
import { UserError } from '#shared/errors';
import type { Perform } from '../cli/command.ts';
import { answer } from '../cli/output.ts';
import { readContext } from '../context.ts';
import { chosenSnapshot } from '../report/earlier-runs.ts';
import { taskDetails } from '../report/task-details.ts';
import { taskText } from '../view/task-text.ts';

const flagsSchema = z.object({ run: z.string().optional(), candidate: z.string().optional() });

export const show: Perform = async (options, [id = '']) => {
  const { run, candidate } = flagsSchema.parse(options);
  const context = await readContext(options);
  const snapshot = await chosenSnapshot(context, run);
  if (!snapshot) throw new UserError('There is no run to show a task of. `sluice plan` shows the backlog.');
  const details = await taskDetails(context, snapshot, { id, candidate, withDiff: !options.stat });
  answer(options, details, () => taskText(details));
  return 0;
};
