import { UserError } from '#shared/errors';
import type { Validation } from '#shared/protocol/evidence';
import { projectCommands } from '#shared/roles';
import type { Settings } from '#shared/settings/schema';
import { say } from '../cli/output.ts';
import type { Context } from '../context.ts';
import { checkInSlot } from '../run/check-in-slot.ts';
import type { Examination } from './examination.ts';

const LINES_SHOWN = 20;
const NOT_FOUND = 127;

/** Runs `setup` and validation as a run would, which also leaves a slot warm for it. */
export async function checkCommands(exam: Examination, context: Context, base: string): Promise<void> {
  const { settings } = context;
  const commands = projectCommands(settings);
  if (settings.setup.length + commands.length > 0) say('Running setup and validation in a slot…');
  const validation = await exam.check('setup', async () => {
    const result = await checkInSlot(context, base, []);
    if (!result.setupPassed) throw new UserError(failureText(result.validation, settings, 'Correct `setup`.'));
    return { value: result.validation, detail: settings.setup.join('; ') || 'None is set' };
  });
  if (!validation) return exam.skip(['validation'], 'It depends on `setup`.');
  if (!validation.ran) return exam.skip(['validation'], settings.validation ? '`validate` is not set.' : 'It is off.');

  await exam.check('validation', () => {
    if (validation.passed) return { detail: commands.join('; ') };
    if (settings.allow_red_base)
      return { detail: '', warnings: [failureText(validation, settings, 'Tasks run one at a time until it passes.')] };
    throw new UserError(
      failureText(validation, settings, 'Make it pass, correct `validate`, or set allow_red_base: true.'),
    );
  });
}

function failureText({ command, returncode, output = '' }: Validation, settings: Settings, fix: string): string {
  const hint = hintFor(returncode, output, settings);
  const lines = output.trimEnd().split('\n').slice(-LINES_SHOWN);
  return [`\`${command}\` failed with exit code ${returncode}:`, ...lines.map((line) => `| ${line}`), fix, hint].join(
    '\n',
  );
}

function hintFor(returncode: Validation['returncode'], output: string, { sandbox }: Settings): string {
  if (returncode === NOT_FOUND) return 'A program is missing: put it on PATH, or have `setup` install it.';
  if (sandbox && /read-only file system|EROFS|operation not permitted/i.test(output))
    return 'If it has to write outside the project, add that path to `sandbox_writable`.';
  return 'A slot has only committed files: ignored ones come from `setup` or `copy`.';
}
