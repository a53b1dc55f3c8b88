import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createFleet } from '../fleet/fleet.ts';
import { WRITE_A_FILE, createProject, documentOf, waitFor } from '../support/project.ts';

test('logs -f and status --watch follow a lane on another machine, and end with it', async () => {
  const { project, worker } = await createFleet({
    implementer: `printf '\\033]0;title\\007first 주문\\n'; ${waitFor('go')}; echo last; ${WRITE_A_FILE}`,
  });
  const run = project.start(['run', '-x', '0']);
  await expect.poll(run.said).toContain('Waiting for a worker');
  const [logs, watch, leaver] = [
    ['logs', 't1', '-f'],
    ['status', '--watch', '--json'],
    ['status', '--watch'],
  ].map((args) => ({ child: project.start(args) }));
  let followed = '';
  logs.child.stdout.setEncoding('utf8').on('data', (text) => (followed += text));
  for (const { child } of [watch, leaver]) await expect.poll(child.said).toContain('Watching run');
  leaver.child.kill('SIGINT');
  expect((await leaver.child).exitCode).toBe(130);

  void worker('far');
  await expect.poll(() => followed).toBe('[implementer script] first 주문\n');
  await expect.poll(async () => (await project.json('status')).permits).toEqual({ in_use: 1, limit: 8 });
  project.signal('go');
  expect((await logs.child).exitCode).toBe(0);
  expect(followed).toMatch(/\] last\n\[reviewer script\] .*approved/);
  expect(documentOf(await watch.child)).toMatchObject({
    decision: 'drained',
    stderr: expect.stringContaining('t1: landed'),
  });
  expect((await run).stderr).not.toContain('\u001b');
});

test('logs gives a whole log, its end, its JSON and the landings, and explains a wrong request', async () => {
  const project = createProject({ config: { validate: ['echo checked'] } });
  await project.sluice('run');
  const long = `${'주문 "x"\n'.repeat(100_000)}the end\n`;
  appendFileSync(join(project.folder('logs'), 't1.log'), long);

  expect((await project.json('logs', 't1')).text.endsWith(long)).toBe(true);
  expect((await project.sluice('logs', 't1', '-n', '2', '-f')).stdout).toBe('주문 "x"\nthe end');
  expect((await project.sluice('logs', '--landings')).stdout).toContain('[validation] checked');
  for (const [args, message] of [
    [[], '--landings'],
    [['T1x'], 'Did you mean t1'],
    [['t1', '-n', 'ten'], 'number of lines'],
  ] as const)
    expect(await project.sluice('logs', ...args)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(message),
    });
});
