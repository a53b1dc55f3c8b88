import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { isProvablyDead, runtimeFolder } from '#shared/locks';
import { openRedis } from '#shared/redis/connect';
import { findRedisServer } from '#shared/redis/embedded-program';
import { recordedServer, startServer, stopServer } from '#shared/redis/embedded-server';
import { childScript, scratchFolder } from '../../support/child-script.ts';
import { redisProgram } from '../../support/redis.ts';

vi.stubEnv('PATH', dirname(redisProgram()) + delimiter + process.env.PATH);

async function open(folder: string) {
  const redis = await openRedis({ folder });
  onTestFinished(redis.close);
  return redis;
}

function newFolder(name = 'redis') {
  const folder = join(scratchFolder(), name);
  onTestFinished(() => stopServer(recordedServer(folder)));
  return folder;
}

const ended = (server) => expect.poll(() => isProvablyDead(server)).toBe(true);

/** Leaves a killed server's folder with one key in it, and returns the file that holds the key. */
async function killedWithData(folder: string): Promise<string> {
  const redis = await open(folder);
  await redis.client.set('kept', 'yes');
  await redis.close();
  const server = recordedServer(folder);
  process.kill(server.pid, 'SIGKILL');
  await ended(server);
  const files = fs.readdirSync(join(folder, 'data'), { recursive: true }).map((name) => join(folder, 'data', name));
  return files.find((file) => file.endsWith('.aof') && fs.readFileSync(file, 'utf8').includes('kept'));
}

test('commands that start at once share one private server, which ends after the last and keeps its data', async () => {
  const folder = newFolder("with space, 'quote' and 한글");
  const start = await childScript(`
    import { openRedis } from '#shared/redis/connect';
    const redis = await openRedis({ folder: process.argv[2] });
    await redis.client.incr('count');
    console.log(/run_id:(\\w+)/.exec(await redis.client.info())[1]);`);
  const children = [1, 2, 3, 4].map(() => start([folder]));
  expect(new Set(await Promise.all(children.map((child) => child.line()))).size).toBe(1);
  const server = recordedServer(folder);
  for (const child of children) child.process.kill('SIGKILL');
  await ended(server);

  const redis = await open(folder);
  expect(await redis.client.get('count')).toBe('4');
  expect(redis).toMatchObject({ embedded: true, warnings: [] });
  expect(await redis.client.info('server')).toContain('tcp_port:0');
  expect(fs.statSync(folder).mode & 0o777).toBe(0o700);
});

test('a live client restarts a killed server, also where the path is too long for a socket', async () => {
  const folder = newFolder('long'.repeat(40));
  const redis = await open(folder);
  expect(redis.label).toContain(runtimeFolder());
  await redis.client.set('kept', 'yes');
  const server = recordedServer(folder);
  process.kill(server.pid, 'SIGKILL');
  await ended(server);
  expect(await redis.client.get('kept')).toBe('yes');
});

test('a write that was cut short loses only itself', async () => {
  const folder = newFolder();
  fs.appendFileSync(await killedWithData(folder), '*3\r\n$3\r\nset\r\n$4\r\nha');
  const redis = await open(folder);
  expect(await redis.client.get('kept')).toBe('yes');
  expect(redis.warnings).toEqual([]);
});

test('damaged data is set aside, with a warning', async () => {
  const folder = newFolder();
  fs.writeFileSync(await killedWithData(folder), 'rubbish\0\0\0\n');
  const redis = await open(folder);
  expect(await redis.client.dbsize()).toBe(0);
  const aside = fs.readdirSync(folder).find((name) => name.startsWith('damaged-'));
  expect(redis.warnings).toEqual([expect.stringContaining(join(folder, aside))]);
});

test('data stays in place when the server fails for another reason', async () => {
  const folder = newFolder();
  await killedWithData(folder);
  const socket = (await open(folder).then(async (redis) => (await redis.close(), redis.label))).slice('unix://'.length);
  await stopServer(recordedServer(folder));
  fs.mkdirSync(socket);
  await expect(open(folder)).rejects.toThrow('did not start');
  fs.rmdirSync(socket);
  expect(await (await open(folder)).client.get('kept')).toBe('yes');
});

test('a server whose socket was deleted is ended before another opens its data', async () => {
  const folder = newFolder();
  const first = await open(folder);
  await first.client.set('kept', 'yes');
  const server = recordedServer(folder);
  fs.rmSync(first.label.slice('unix://'.length));
  expect(await (await open(folder)).client.get('kept')).toBe('yes');
  expect(isProvablyDead(server)).toBe(true);
});

test('a server that has no keeper gets one, which shortens a long data file before it ends the server', async () => {
  const folder = newFolder();
  const first = await open(folder);
  await first.close();
  await stopServer(recordedServer(folder));
  const [data, socket] = [join(folder, 'data'), first.label.slice('unix://'.length)];
  await startServer({ program: redisProgram(), folder, data, socket, onSpawn() {} });

  const redis = await open(folder);
  for (let round = 0; round < 30; round++) await redis.client.set('key', String(round).repeat(50_000));
  await redis.close();
  await ended(recordedServer(folder));
  expect(parseInt(execFileSync('du', ['-sk', data], { encoding: 'utf8' }), 10)).toBeLessThan(500);
  expect(await (await open(folder)).client.get('key')).toBe('29'.repeat(50_000));
});

test('a server whose folder is deleted ends', async () => {
  const folder = newFolder();
  await (await open(folder)).close();
  const server = recordedServer(folder);
  fs.rmSync(folder, { recursive: true });
  await ended(server);
});

test('valkey-server will do, and with neither program the error gives the line to install one', () => {
  const folder = scratchFolder();
  expect(() => findRedisServer([folder])).toThrow(/(apt-get|brew) install redis/);
  fs.symlinkSync(redisProgram(), join(folder, 'valkey-server'));
  expect(findRedisServer([folder])).toBe(join(folder, 'valkey-server'));
});
