import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { root } from '../../scripts/shell.mjs';
import { scratchFolder } from '../support/child-script.ts';

test('the compose file keeps Redis private and durable, and gives workers no shared writable folder', () => {
  const { services, configs } = parse(readFileSync(join(root, 'docker-compose.yml'), 'utf8'));
  expect(services.redis.ports).toEqual([expect.stringMatching(/^127\.0\.0\.1:/)]);
  expect(configs.redis.content).toMatch(/^requirepass "\$\{\w+:\?.*\nappendonly yes\nmaxmemory-policy noeviction/);
  expect(services.worker.volumes.filter((volume) => !volume.read_only)).toEqual(['/home/node']);
});

test("a container's worker starts in its own clone, which is kept and fetched at the next start", () => {
  const [source, home] = [scratchFolder(), scratchFolder()];
  writeFileSync(join(home, 'sluice'), '#!/bin/sh\necho "$PWD $* $(git rev-list --count --all)"', { mode: 0o755 });
  const env = {
    HOME: home,
    PATH: home + delimiter + process.env.PATH,
    SLUICE_CLONE_FROM: join(source, '.git'),
    SLUICE_REDIS_URL: 'redis://unused',
  };
  const run = (program: string, args: string) =>
    execFileSync(program, args.split(' '), { cwd: source, env, encoding: 'utf8' });
  run('git', 'init -q -b main');
  for (const commits of [1, 2]) {
    run('git', '-c user.name=test -c user.email=test@example.com commit -q --allow-empty -m change');
    expect(run(join(root, 'scripts/worker-entrypoint.sh'), '-x 4')).toBe(`${home}/project worker -x 4 ${commits}\n`);
  }
});
