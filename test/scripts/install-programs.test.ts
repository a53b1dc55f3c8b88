import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../../scripts/shell.mjs';
import { scratchFolder } from '../support/child-script.ts';

/** A copy of the scripts, on a PATH that holds only these shell scripts, so that nothing is really installed. */
function machine(programs: Record<string, string>) {
  const folder = scratchFolder();
  fs.cpSync(join(root, 'scripts'), join(folder, 'scripts'), { recursive: true });
  fs.mkdirSync(join(folder, 'path'));
  for (const [name, script] of Object.entries({ git: 'echo git version 2.40.1', bwrap: ':', ...programs })) {
    fs.writeFileSync(join(folder, 'path', name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  const script = "import('./scripts/install-programs.mjs').then((module) => module.installPrograms(['start']))";
  const env = { PATH: join(folder, 'path') };
  return { folder, install: () => spawnSync(process.execPath, ['-e', script], { cwd: folder, env, encoding: 'utf8' }) };
}

test('nothing is installed where Valkey will do', () => {
  const { install } = machine({ 'valkey-server': 'echo Valkey server v=8.1.0' });
  expect(install()).toMatchObject({ status: 0, stderr: '' });
});

test('a Redis that is too old is replaced from conda-forge alone, once', () => {
  const { folder, install } = machine({
    'redis-server': 'echo Redis server v=6.0.16',
    micromamba: `echo "$@"; PATH=/usr/bin:/bin; mkdir -p .tools/conda/bin; cd .tools/conda/bin
      printf '#!/bin/sh\\necho v=10.0.0' > redis-server; chmod +x redis-server`,
  });
  const { status, stderr } = install();
  expect(status).toBe(0);
  expect(stderr).toContain('installing redis-server from conda-forge');
  expect(stderr).toContain('--override-channels -c conda-forge redis-server\n');
  expect(fs.readdirSync(join(folder, '.tools/bin'))).toEqual(['redis-server']);
  expect(install()).toMatchObject({ status: 0, stderr: '' });
});

test('what cannot be installed is named', () => {
  const { status, stderr } = machine({ micromamba: 'exit 1' }).install();
  expect(status).toBe(1);
  expect(stderr).toContain('could not install redis-server 6.2 or later');
});
