import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.ts';

test('the demo drains and ships the example in the sandbox, with one repair and one dependency', async () => {
  const { env, shared } = createProject();
  const demo = join(import.meta.dirname, '../../examples/demo.mjs');
  const { all } = await execa(process.execPath, [demo], {
    env: { ...env, TMPDIR: shared },
    extendEnv: false,
    all: true,
  });
  expect(all).toMatch(/is a script[^]*repair 1[^]*parse: landed[^]*describe: started[^]*Shipped 3 tasks/);
});
