import { Command, CommanderError } from 'commander';
import { hideFromChildren } from '#shared/privacy/child-environment';
import manifest from '../../../../package.json' with { type: 'json' };
import { addSettingOptions } from '../settings/options.ts';
import { DECIDING } from './tables/deciding.ts';
import { RUNNING } from './tables/running.ts';
import { SERVING } from './tables/serving.ts';
import { SETTING_UP } from './tables/setting-up.ts';
import { WATCHING } from './tables/watching.ts';

const COMMANDS = [...SETTING_UP, ...RUNNING, ...WATCHING, ...SERVING, ...DECIDING];

/** Resolves with the exit code. */
export async function runProgram(argv: string[]): Promise<number> {
  let exitCode = 0;
  const program = new Command('sluice')
    .description(manifest.description)
    .version(manifest.version)
    .exitOverride()
    .addHelpText('after', '\nExample:\n  sluice init && sluice run && sluice ship');

  for (const { usage, summary, options, settings, example, load } of COMMANDS) {
    const command = program.command(usage).description(summary).addHelpText('after', `\nExample:\n  ${example}`);
    for (const [flags, description] of Object.entries(options)) {
      if (flags.endsWith('...>')) command.option(flags.replace('...>', '>'), description, collect);
      else command.option(flags, description);
    }
    addSettingOptions(command, settings).action(async () => {
      // git runs before the settings are read.
      hideFromChildren(command.opts<{ redisUrl?: string }>().redisUrl);
      const perform = await load();
      exitCode = await perform(command.opts(), command.args);
    });
  }
  try {
    await program.parseAsync(argv);
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    throw error;
  }
}

const collect = (value: string, earlier: string[] = []) => [...earlier, value];
