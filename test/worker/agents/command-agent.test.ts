import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commandFiles } from '../../../apps/worker/src/agents/command/command-files.ts';
import { settingsSchema } from '../../../libs/shared/src/settings/schema.ts';
import { APPROVED, rigFor } from './rig.ts';

const rigWith = (...command: string[]) => rigFor('claude', { agents: { claude: { command } } });

test.each([[['./agent.sh']], [['sh', '-e', 'agent.sh']]])(
  "%j is the slot's copy, or else the checkout's",
  async (command) => {
    const rig = await rigWith(...command);
    rig.write(join(rig.checkout, 'agent.sh'), '#!/bin/sh\necho checkout');
    expect((await rig.run()).end.message).toBe('checkout');
    rig.write('agent.sh', '#!/bin/sh\necho slot');
    expect((await rig.run()).end.message).toBe('slot');
  },
);

test('the prompt is in a file, outside the tree, only when the command asks for one', async () => {
  const asking = await rigWith('sh', '-c', 'cat "${0#--file=}"; ls', '--file={prompt_file}');
  expect((await asking.run({ prompt: 'Pay $& now' })).end.message).toBe('Pay $& now');
  expect((await (await rigWith('sh', '-c', 'ls "$TMPDIR"')).run()).end).toEqual({ kind: 'finished', message: '' });
});

test('a verdict counts for nothing after a crash', async () => {
  const rig = await rigWith('sh', '-c', `echo '${JSON.stringify(APPROVED)}'; echo broke >&2; exit 2`);
  expect((await rig.run({ duty: 'review' })).end).toEqual({
    kind: 'failed',
    detail: 'claude exited with code 2: broke',
  });
});

test('exit 75 is a limit, also with no word of how long', async () => {
  expect((await (await rigWith('sh', '-c', 'exit 75')).run()).end).toEqual({
    kind: 'limited',
    detail: 'claude reached a usage limit',
  });
});

test('the probe names a program or script that cannot run', async () => {
  expect((await (await rigWith('no-such-agent')).probe()).problem).toContain('"no-such-agent" is not on PATH');
  expect((await (await rigWith('node', 'gone.js')).probe()).problem).toContain('checkout/gone.js does not exist');
  const rig = await rigWith('./agent');
  rig.write(join(rig.checkout, 'agent'), '');
  chmodSync(join(rig.checkout, 'agent'), 0o644);
  expect((await rig.probe()).problem).toContain('chmod +x');
});

test.each([
  ['./tools/agent --config a.json', ['tools/agent']],
  ['node --import tsx agent.ts a.json', ['agent.ts']],
  ['.venv/bin/python3 -u ./agent.py', ['.venv/bin/python3', 'agent.py']],
  ['bash -euo pipefail agent', ['agent']],
  ['deno run -A agent.ts', ['agent.ts']],
  ['python -m agent', []],
  ['bash -lc agent', []],
  ['sh {prompt_file}', []],
  ['gemini notes.md', []],
  ['/usr/bin/node ../agent.js', []],
])('the files that "%s" runs are %j', (command, files) => {
  expect(commandFiles(settingsSchema.parse({ agents: { mine: { command: command.split(' ') } } }))).toEqual(files);
});
