import { plural, printable } from '#shared/text';
import type { Perform } from '../cli/command.ts';
import { answer } from '../cli/output.ts';
import { type Check, Examination } from '../doctor/examination.ts';
import { examine } from '../doctor/examine.ts';
import { paint } from '../view/format.ts';

const COLOURS = { ok: 'green', warning: 'yellow', failed: 'red', skipped: 'dim' } as const;
const [STATUS_WIDTH, NAME_WIDTH] = [9, 15];

export const doctor: Perform = async (options) => {
  // `setup` can take minutes, so each line is shown as soon as it is known.
  const examination = new Examination((check) => options.json || process.stdout.write(`${checkText(check)}\n`));
  await examine(examination, options);
  const { checks } = examination;
  const failures = checks.filter(({ status }) => status === 'failed').length;
  answer(options, { ok: failures === 0, checks }, () =>
    failures === 0 ? '\nReady. Next: sluice run' : `\n${plural(failures, 'check')} failed.`,
  );
  return failures === 0 ? 0 : 2;
};

function checkText({ name, status, detail }: Check): string {
  const indented = printable(detail).replace(/\n(?=.)/g, `\n${' '.repeat(STATUS_WIDTH + NAME_WIDTH)}`);
  return `${paint(COLOURS[status], status.padEnd(STATUS_WIDTH))}${name.padEnd(NAME_WIDTH)}${indented}`;
}
