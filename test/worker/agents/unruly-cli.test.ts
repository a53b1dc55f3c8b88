import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { steps } from '../../support/models/script.ts';
import { APPROVED, rigFor } from './rig.ts';

/** The real CLI, with a shell's doings around it. */
async function wrapped(name: string, around: (cli: string) => string) {
  const rig = await rigFor(name);
  rig.write(join(rig.root, 'wrapper', name), `#!/bin/sh\n${around(`${join(rig.bin, name)} "$@"`)}\n`);
  rig.env.PATH = `${join(rig.root, 'wrapper')}:${rig.env.PATH}`;
  rig.answer(steps({ verdict: APPROVED }));
  return rig.run({ duty: 'review' });
}

describe.each(['codex', 'claude'])('%s', (name) => {
  test('has finished if it does not exit after its last event', async () => {
    expect((await wrapped(name, (cli) => `${cli}; tail -f /dev/null`)).end.verdict).toEqual(APPROVED);
  });

  test('has no verdict if it crashes afterwards', async () => {
    const { end } = await wrapped(name, (cli) => `${cli}; echo "out of memory" >&2; exit 3`);
    expect(end).toEqual({ kind: 'failed', detail: expect.stringMatching(/code 3.*out of memory/) });
  });

  test('has failed if it exits with 0 and no last event', async () => {
    expect(await wrapped(name, () => 'echo "{}"')).toMatchObject({ end: { kind: 'failed' }, usage: { tokens: null } });
  });
});

// More than the longest string that Node can hold, and more than the limit below.
const FLOOD = 'head -c 600000000 /dev/zero';

test('a flood with no newline does not fill the memory or hide the events after it', async () => {
  const { end, peakMemoryMb } = await wrapped('claude', (cli) => `${FLOOD}; echo; ${cli}`);
  expect(end.verdict).toEqual(APPROVED);
  expect(peakMemoryMb).toBeLessThan(300);
});

test("nor does it hide a command agent's verdict", async () => {
  const command = ['sh', '-c', `${FLOOD}; echo '${JSON.stringify(APPROVED)}'`];
  const { end, peakMemoryMb } = await (await rigFor('mine', { agents: { mine: { command } } })).run({ duty: 'review' });
  expect(end.verdict).toEqual(APPROVED);
  expect(peakMemoryMb).toBeLessThan(300);
});
