import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startGithubMock } from '../support/github-mock.ts';
import { ownPath } from '../support/programs.ts';
import { WRITE_A_FILE, createProject, documentOf, someTasks } from '../support/project.ts';
import { startLocalRedis } from '../support/redis.ts';
import { agentsOf, createFleet, untilShared } from './fleet.ts';

const PASSWORD = 'pa55-of-the-fleet';

test.each(['resetchannels &sluice:*', 'resetchannels'])(
  'an ACL user with %s can run, serve and cancel',
  async (channels) => {
    const { project, client, redis, worker } = await createFleet({
      tasks: someTasks(2),
      config: { order: 'strict' },
      implementer: `${WRITE_A_FILE}; [ $SLUICE_TASK_ID = t1 ] || { touch "$SHARED/second"; sleep 600; }`,
    });
    await client.call('ACL', 'SETUSER', 'fleet', ...`on >${PASSWORD} ~sluice:* ${channels} +@all -@admin`.split(' '));
    project.env.SLUICE_REDIS_URL = `redis://fleet:${PASSWORD}@127.0.0.1:${redis.port}`;
    void worker('a');
    const run = project.start(['run', '--json', '-x', '0']);
    await untilShared(project, 'second');
    await project.json('stop', '--now');
    expect(documentOf(await run)).toMatchObject({ decision: 'stopped', completed_task_ids: ['t1'] });
    await expect.poll(() => agentsOf(project)).toEqual([]);
  },
);

test('a fleet works over rediss://, and the password shows in no log, report or child', async ({ skip }) => {
  const project = createProject({
    config: { validate: ['env >> "$SHARED/seen"'], setup: ['env >> "$SHARED/seen"'] },
    // The agent also prints the password, as if it had found it somewhere.
    implementer: `{ env; ps -A -ww -o args= | grep -v redis-server; } >> "$SHARED/seen"; cat "$SHARED/url"; ${WRITE_A_FILE}`,
  });
  const [key, cert] = ['key', 'cert'].map((name) => join(project.shared, name));
  const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1'.split(' ');
  execFileSync('openssl', [...request, '-keyout', key, '-out', cert], { stdio: 'pipe' });
  const tls = ['--tls-cert-file', cert, '--tls-key-file', key, '--tls-auth-clients', 'no'];
  const redis = await startLocalRedis({
    args: (port) => ['--port', '0', '--tls-port', String(port), ...tls],
  }).catch((error) =>
    /Bad directive|unresolved config/i.test(error.message) ? skip('no TLS') : Promise.reject(error),
  );
  onTestFinished(redis.stop);
  const url = redis.url.replace('redis:', 'rediss:');
  project.write({ '../shared/url': `found ${url}\n` });
  const remote = project.clone('a');
  for (const { env } of [project, remote])
    Object.assign(env, { SLUICE_REDIS_URL: url, COPY_OF_URL: url, NODE_EXTRA_CA_CERTS: cert, SLUICE_DEBUG: '1' });

  const worker = remote.start(['worker']);
  const run = await project.sluice('run', '--json', '-x', '0');
  expect(documentOf(run)).toMatchObject({ decision: 'drained' });
  const status = await project.sluice('status', '--json');
  expect(readFileSync(join(project.folder('logs'), 't1.log'), 'utf8')).toContain('found ');
  const stored = [project.folder('logs'), remote.folder('logs'), redis.folder]
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'));
  const printed = [run, status].flatMap(({ stdout, stderr }) => [stdout, stderr]);
  expect(project.readShared('seen')).toContain('SLUICE_TASK_ID=t1');
  for (const text of [...printed, ...stored, worker.said(), project.readShared('seen')])
    expect(text).not.toContain(redis.password);
});

test.each([
  { source: 'the environment', login: `:${PASSWORD}` },
  { source: 'the environment', login: PASSWORD },
  { source: 'a flag', login: `:${PASSWORD}` },
  { source: 'sluice.yaml', login: `:${PASSWORD}` },
])('neither git, gh nor a lane is given the password, with $login in $source', async ({ source, login }) => {
  const redis = await startLocalRedis({ password: PASSWORD });
  onTestFinished(redis.stop);
  const url = `redis://${login}@127.0.0.1:${redis.port}`;
  const record = (name: string) => `echo ${name} "$@" "$(export -p)" | tr '\\n' ' ' > "$SHARED/child-$$"`;
  const project = createProject({
    config: { validate: [record('validation')], ...(source === 'sluice.yaml' && { redis_url: url }) },
    implementer: `${record('agent')}; ${WRITE_A_FILE}`,
  });
  const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const spies = { git: `${record('git')}; exec '${git}' "$@"`, gh: `${record('gh')}; exit 1` };
  const plainPath = project.env.PATH;
  ownPath(project, spies);
  const github = await startGithubMock([]);
  onTestFinished(() => github[Symbol.asyncDispose]());
  const env = {
    PATH: `${project.env.PATH}:${plainPath}`,
    REDISCLI_AUTH: PASSWORD,
    COPY_OF_URL: url,
    GITHUB_API_URL: github.url,
    GH_REPO: github.env.GH_REPO,
    // simple-git refuses to pass these on.
    EDITOR: 'vi',
    GIT_SSH_COMMAND: 'ssh',
    ...(source === 'the environment' && { SLUICE_REDIS_URL: url }),
  };
  const sluice = (...args: string[]) =>
    project.start([...args, ...(source === 'a flag' ? ['--redis', url] : [])], { env });

  expect(await sluice('run')).toMatchObject({ exitCode: 0 });
  expect(await sluice('ship', '--yes')).toMatchObject({ exitCode: 0 });
  await sluice('plan', '--tasks', 'github:sluice');
  const children = readdirSync(project.shared)
    .filter((name) => name.startsWith('child-'))
    .map(project.readShared);
  for (const start of [/^git .* status /, /^gh auth /, /^agent /, /^validation /])
    expect(children).toContainEqual(expect.stringMatching(start));
  // It takes git to find sluice.yaml.
  const isBeforeSettings = (child: string) => source === 'sluice.yaml' && child.includes(' --show-toplevel ');
  expect(children.filter((child) => child.includes(PASSWORD) && !isBeforeSettings(child))).toEqual([]);
});

test('a TCP Redis without a password is refused while the sandbox is on, and one that evicts is warned of', async () => {
  const { project } = await createFleet({}, { password: '', args: ['--maxmemory-policy', 'allkeys-lru'] });
  const refused = await project.start(['run'], { env: { SLUICE_SANDBOX: 'true' } });
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('has no password') });
  expect(project.lanes()).toEqual([]);
  expect((await project.json('run')).warnings).toContainEqual(expect.stringContaining('evicts keys (allkeys-lru)'));
});
