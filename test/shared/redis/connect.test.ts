import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { Queue, Worker } from 'bullmq';
import { describe, expect, onTestFinished, test } from 'vitest';
import { UserError } from '#shared/errors';
import { openRedis } from '#shared/redis/connect';
import { checkServer } from '#shared/redis/connect-check';
import { parseRedisUrl } from '#shared/redis/connect-url';
import { Semaphore } from '#shared/redis/semaphore';
import { childScript, scratchFolder } from '../../support/child-script.ts';
import { freePort, type LocalRedisOptions, startLocalRedis } from '../../support/redis.ts';
import { startProxy } from '../../support/tcp-proxy.ts';

async function serve(options?: LocalRedisOptions) {
  const server = await startLocalRedis(options);
  onTestFinished(server.stop);
  return server;
}

async function open(url: string) {
  const redis = await openRedis({ url, folder: '/unused' });
  onTestFinished(redis.close);
  return redis;
}

async function refusal(url: string): Promise<string> {
  const error = await open(url).catch((reason) => reason);
  expect(error).toBeInstanceOf(UserError);
  expect(inspect(error, { depth: 9 })).not.toContain('hunter2');
  return error.message;
}

describe('the first connection', () => {
  test('takes a percent-encoded password and a database, and labels the server without the password', async () => {
    const server = await serve({ password: 'p@ss/w#rd %?:' });
    const redis = await open(`${server.url}/3`);
    expect(await redis.duplicate().client('INFO')).toContain(' db=3 ');
    const label = `redis://127.0.0.1:${server.port}/3`;
    expect(redis).toMatchObject({ label, embedded: false, hasPassword: true, warnings: [] });
  });

  test('knows that a server has no password even when the URL gives one', async () => {
    const { port } = await serve({ password: '' });
    expect((await open(`redis://127.0.0.1:${port}`)).hasPassword).toBe(false);
    expect((await open(`redis://:made-up@127.0.0.1:${port}`)).hasPassword).toBe(false);
  });

  test('names the cause of a refusal and never the password', async () => {
    const { port, url } = await serve({ password: 'hunter2' });
    expect(await refusal(`redis://127.0.0.1:${port}`)).toContain('needs a password');
    expect(await refusal(`redis://:hunter22@127.0.0.1:${port}`)).toContain('refused the user name or password');
    expect(await refusal(`${url}/99`)).toContain('no such database');
    expect(await refusal(`redis://:hunter2@127.0.0.1:${await freePort()}`)).toMatch(/Cannot reach.*ECONNREFUSED/);
    await (await open(url)).client.call('ACL', 'SETUSER', 'weak', 'on', '>hunter2', '~*', '+@all', '-info');
    expect(await refusal(`redis://weak:hunter2@127.0.0.1:${port}`)).toContain('denies a command');
  });

  test.each(['redis://:hunter2/x@localhost', 'redis://localhost:1/hunter2@x', 'redis://:%hunter2@localhost', ''])(
    'refuses the malformed URL "%s" without showing it',
    async (url) => expect(await refusal(url)).toContain('malformed'),
  );

  test('reads an IPv6 address, a lone password and a TLS server name', () => {
    expect(parseRedisUrl('redis://hunter2@[::1]')).toMatchObject({
      label: 'redis://[::1]',
      options: { host: '::1', port: 6379, username: '', password: 'hunter2' },
    });
    expect(parseRedisUrl('rediss://db.example').options.tls).toEqual({ servername: 'db.example' });
  });

  test('warns of eviction, and refuses an old server, a cluster and a replica', async () => {
    const { url } = await serve({ args: ['--maxmemory-policy', 'allkeys-lru'] });
    expect((await open(url)).warnings).toEqual([expect.stringContaining('evicts keys (allkeys-lru)')]);
    expect(() => checkServer({ redis_version: '6.0.16' }, 'x')).toThrow('6.2 or later');
    expect(checkServer({ redis_version: '10.0.1' }, 'x')).toEqual([]);
    expect(() => checkServer({ cluster_enabled: '1' }, 'x')).toThrow('is a cluster');
    expect(() => checkServer({ role: 'slave' }, 'x')).toThrow('is a replica');
  });

  test('checks the certificate of a TLS server', async ({ skip }) => {
    const [key, cert] = ['key', 'cert'].map((name) => join(scratchFolder(), name));
    const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1'.split(' ');
    execFileSync('openssl', [...request, '-keyout', key, '-out', cert], { stdio: 'pipe' });
    const tls = ['--tls-cert-file', cert, '--tls-key-file', key, '--tls-auth-clients', 'no'];
    const server = await serve({
      password: 'hunter2',
      args: (port) => ['--port', '0', '--tls-port', String(port), ...tls],
    }).catch((error) =>
      /Bad directive|unresolved config/i.test(error.message) ? skip('built without TLS') : Promise.reject(error),
    );
    const url = server.url.replace('redis:', 'rediss:');
    expect(await refusal(url)).toContain('NODE_EXTRA_CA_CERTS');
    expect(await refusal(server.url)).toContain('use rediss://');

    const ping = await childScript(`
      import { openRedis } from '#shared/redis/connect';
      const redis = await openRedis({ url: process.argv[2], folder: '' });
      console.log(await redis.duplicate().ping(), redis.hasPassword);
      await redis.close();`);
    expect(await ping([url], { NODE_EXTRA_CA_CERTS: cert, NO_COLOR: '1' }).line()).toBe('PONG true');
  });
});

test('a user limited to sluice:* keys, with no CONFIG or channels, can run jobs and wait for permits', async () => {
  const { url, port } = await serve();
  const rules = 'on >pw resetchannels ~sluice:* +@all -@admin'.split(' ');
  await (await open(url)).client.call('ACL', 'SETUSER', 'limited', ...rules);
  const redis = await open(`redis://limited:pw@127.0.0.1:${port}`);

  const worker = new Worker('jobs', async (job) => job.data, { connection: redis.duplicate(), prefix: 'sluice:p' });
  const completed = once(worker, 'completed');
  await new Queue('jobs', { connection: redis.client, prefix: 'sluice:p' }).add('one', 42);
  expect((await completed)[1]).toBe(42);
  await worker.close();

  const semaphore = new Semaphore(redis, 'sluice:p', 600_000);
  const { signal } = new AbortController();
  const first = await semaphore.acquire(1, signal);
  const second = semaphore.acquire(1, signal);
  await first.release();
  expect((await second).lost.aborted).toBe(false);
});

test('commands wait out a restart', async () => {
  const server = await serve();
  const redis = await open(server.url);
  await redis.client.set('kept', 'yes');
  const blocked = redis.duplicate().blpop('list', 0);
  await server.kill();
  const read = redis.client.get('kept');
  await server.restart();
  expect(await read).toBe('yes');
  await redis.client.rpush('list', 'item');
  expect(await blocked).toEqual(['list', 'item']);
});

test('a half-open connection is replaced, even an idle one, and a long blocking read is left alone', async () => {
  const server = await serve();
  const proxy = await startProxy(server.url);
  const [redis, direct] = [await open(proxy.url), await open(server.url)];
  const [subscriber, reader] = [redis.duplicate(), direct.duplicate()];
  await subscriber.subscribe('news');
  const readerId = await reader.client('ID');
  const blocked = reader.blpop('list', 170);

  proxy.loseAnswers();
  const resubscribed = once(subscriber, 'ready');
  expect(await redis.client.echo('again')).toBe('again');
  await resubscribed;
  await direct.client.rpush('list', 'item');
  await blocked;
  expect(await reader.client('ID')).toBe(readerId);
});

test.each(['kill', 'freeze'])('close lets the process end after a %s of Redis', async (fault) => {
  const server = await serve();
  const start = await childScript(`
    import { once } from 'node:events';
    import { openRedis } from '#shared/redis/connect';
    const redis = await openRedis({ url: process.argv[2], folder: '' });
    redis.duplicate().duplicate().blpop('never', 0).catch(() => {});
    console.log('open');
    await once(process.stdin.resume(), 'end');
    const pending = redis.client.get('key').catch((error) => error.message);
    await redis.close();
    redis.duplicate();
    console.log(await pending);`);
  const child = start([server.url]);
  await child.line();
  await server[fault]();
  child.process.stdin.end();
  expect(await child.line()).toBe('Connection is closed.');
  expect(await child.exited).toEqual([0, null]);
});
