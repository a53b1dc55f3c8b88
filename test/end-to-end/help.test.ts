import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { SLUICE } from '../support/project.ts';

// Outside any repository, and with no git to be found.
const help = (...args: string[]) =>
  execFileSync(process.execPath, [SLUICE, ...args, '--help'], { cwd: '/', env: {}, encoding: 'utf8' });

test('every command has help with an example of itself, which uses only its own flags', () => {
  const commands = [...help().matchAll(/^ {2}(?!help|sluice)([a-z-]*[a-z]) /gm)]
    .map(([, name]) => name)
    .filter((name) => name[0] !== '-');
  expect(commands).toEqual(expect.arrayContaining(['init', 'doctor', 'run', 'ship', 'clean']));
  for (const command of commands) {
    const [usage, example = ''] = help(command).split('\nExample:\n');
    expect(example).toContain(`sluice ${command}`);
    for (const flag of example.match(/(?<= )--?[a-z][\w-]*/g) ?? [])
      expect(usage).toMatch(new RegExp(` ${flag}[ ,\\n]`));
  }
});
