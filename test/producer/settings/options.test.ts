import { Command } from 'commander';
import { expect, test } from 'vitest';
import { settingsSchema } from '#shared/settings/schema';
import { loadSettings } from '../../../apps/producer/src/settings/load.ts';
import { addSettingOptions, settingFlags } from '../../../apps/producer/src/settings/options.ts';
import { scratchFolder } from '../../support/child-script.ts';

function flagsOf(line: string, only?) {
  const command = new Command()
    .exitOverride()
    .configureOutput({ writeErr() {} })
    .option('--json');
  return settingFlags(addSettingOptions(command, only).parse(line.split(' '), { from: 'user' }).opts());
}

const settingsOf = async (line: string) =>
  (await loadSettings({ root: scratchFolder(), flags: flagsOf(line), env: {}, cwd: '/' })).settings;

test('a flag that is not given sets nothing', () => {
  expect(flagsOf('--json')).toEqual({});
});

test.each([
  ['-x 0 -m3 --lane-autotune-k=1.5', { concurrency: 0, global_concurrency: 3, lane_autotune_k: 1.5 }],
  ['--redis redis://a', { redis_url: 'redis://a' }],
  ['--redis-url redis://a', { redis_url: 'redis://a' }],
  ['--no-validation --sandbox false --omc-ack --json', { validation: false, sandbox: false, omc_ack: true }],
  ['--sandbox=true --no-allow-red-base', { sandbox: true, allow_red_base: false }],
  [
    '--copy {a,b} --copy c --together a,b --together 1,2',
    {
      copy: ['{a,b}', 'c'],
      together: [
        ['a', 'b'],
        ['1', '2'],
      ],
    },
  ],
  ['--agent-mix claude=1,mine=2 --max-iterations infinite', { agent_mix: { claude: 1, mine: 2 }, max_iterations: 0 }],
])('%s', async (line, expected) => expect(await settingsOf(line)).toMatchObject(expected));

test.each([
  ['--max-iterations -1', /^--max-iterations: expected 0 or more.*found -1/],
  ['--max-tokens=', /^--max-tokens: expected a number/],
  ['--agent-mix claude', /^--agent-mix: .*a=1,b=2/],
  ['--agent-mix claude=x', /^--agent-mix: agent_mix.claude: expected a number/],
  ['--max-iteration 1', /Did you mean --max-iterations/],
])('%s is refused', (line, message) => expect(settingsOf(line)).rejects.toThrow(message));

test('a command can take only some settings', () => {
  expect(flagsOf('--home h', ['home'])).toEqual({ home: 'h' });
  expect(() => flagsOf('-x 1', ['home'])).toThrow('unknown option');
});

test('the help lists every setting', () => {
  const help = addSettingOptions(new Command()).helpInformation();
  for (const name of Object.keys(settingsSchema.shape)) expect(help).toContain(`--${name.replaceAll('_', '-')} `);
});
