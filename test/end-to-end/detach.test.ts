import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { isProvablyDead, processIdOf } from '#shared/process-id';
import { ownPath } from '../support/programs.ts';
import { type Project, WRITE_A_FILE, createProject, documentOf, waitFor } from '../support/project.ts';
import { startLocalRedis } from '../support/redis.ts';

const INHIBIT = 'env > "$SHARED/awake"; cat; touch "$SHARED/released"';

function follow(pid: number) {
  const id = processIdOf(pid);
  const hasEnded = () => isProvablyDead(id);
  onTestFinished(() => {
    if (!hasEnded()) process.kill(pid, 'SIGKILL');
  });
  return () => expect.poll(hasEnded).toBe(true);
}

const checking = (project: Project) => expect.poll(() => project.has('checking')).toBe(true);
const SLOW_CHECK = `touch "$SHARED/checking"; ${waitFor('checked')}`;

test('a detached run warns first, returns once the base has passed, and keeps the machine awake to its end', async () => {
  const project = createProject({
    tasks: [
      { id: 't1', title: 'One' },
      { id: 't2', title: 'Two', validate: ['make check'] },
    ],
    config: { validate: [SLOW_CHECK] },
    implementer: `${waitFor('go')}; ${WRITE_A_FILE}`,
  });
  ownPath(project, { 'systemd-inhibit': INHIBIT, caffeinate: INHIBIT });
  const command = project.start(['run', '--detach', '--json']);
  await checking(project);
  await expect.poll(command.said).toContain('allow_commands: ["make check"]');
  expect(command.exitCode).toBe(null);

  project.signal('checked');
  const started = documentOf(await command);
  const ended = follow(started.pid);
  expect(started).toMatchObject({ decision: 'running', exitCode: 0, keeps_awake: true });
  expect(project.has('released')).toBe(false);

  project.signal('go');
  await ended();
  expect(project.landed()).toEqual(['t1']);
  expect(readFileSync(started.log, 'utf8')).toContain('partial');
  await expect.poll(() => project.has('released')).toBe(true);
});

test.for([
  [{ validate: ['echo it is red; exit 1'] }, 'it is red'],
  [{ write_agent: 'claude' }, 'claude is not installed'],
] as const)('a failed check before the start is exit 2 with its message: %j', async ([config, message]) => {
  const project = createProject({ config });
  ownPath(project);
  const { exitCode, stderr, stdout } = await project.sluice('run', '--detach');
  expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: '' });
  expect(stderr).toContain(message);
  expect(project.lanes()).toEqual([]);
});

test('Ctrl-C during the checks stops the run', async () => {
  const project = createProject({ config: { validate: [SLOW_CHECK] } });
  ownPath(project);
  const command = project.start(['run', '--detach', '--json']);
  await checking(project);
  command.kill('SIGINT');
  expect(documentOf(await command)).toMatchObject({ decision: 'stopped', exitCode: 130 });
});

test('a terminal that closes during the checks does not', async () => {
  const project = createProject({ config: { validate: [SLOW_CHECK], notify: 'touch "$SHARED/ended"' } });
  ownPath(project);
  const command = project.start(['run', '--detach']);
  await checking(project);
  command.kill('SIGHUP');
  await command;
  project.signal('checked');
  await expect.poll(() => project.has('ended')).toBe(true);
  expect(project.landed()).toEqual(['t1']);
});

test.runIf(process.platform === 'linux')('no process of a detached run is given the Redis password', async () => {
  const password = 'kV7q2ZxW9pLm';
  const redis = await startLocalRedis({ password });
  onTestFinished(() => redis.stop());
  const project = createProject({
    config: { notify: 'env > "$SHARED/notifier"' },
    implementer: `${waitFor('go')}; ${WRITE_A_FILE}`,
  });
  ownPath(project, { 'systemd-inhibit': INHIBIT });
  const env = { SLUICE_REDIS_URL: redis.url, REDISCLI_AUTH: password };
  const { pid, log } = documentOf(await project.start(['run', '--detach', '--json', '--redis', redis.url], { env }));
  const ended = follow(pid);
  const own = ['cmdline', 'environ'].map((name) => readFileSync(`/proc/${pid}/${name}`, 'utf8'));
  project.signal('go');
  await ended();
  expect(redis.url).toContain(password);
  expect(project.landed()).toEqual(['t1']);
  for (const text of [...own, project.readShared('awake'), project.readShared('notifier'), readFileSync(log, 'utf8')])
    expect(text).not.toContain(password);
});
