import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { findRedisServer } from '#shared/redis/embedded-program';

export type TestRedis = { url: string; stop: () => Promise<void> };

export type LocalRedis = TestRedis & {
  port: number;
  password: string;
  /** Where its append-only file is. */
  folder: string;
  /** SIGKILL. The port and the data stay for `restart`. */
  kill(): Promise<void>;
  freeze(): void;
  thaw(): void;
  /** Kills it if it runs, and starts it on the same port: with its data, unless `wipe`. */
  restart(options?: { wipe?: boolean }): Promise<void>;
};

export type LocalRedisOptions = {
  /** Random unless given; '' for none. */
  password?: string;
  /** More arguments for the server, which outrank ours. */
  args?: string[] | ((port: number) => string[]);
};

/** A Redis with a password: in a container where a Docker engine answers, and a local server otherwise. */
export async function startRedis(): Promise<TestRedis> {
  if (process.env.SLUICE_TEST_REDIS_SERVER || !(await dockerAnswers())) return startLocalRedis();
  const { RedisContainer } = await import('@testcontainers/redis');
  const container = await new RedisContainer('redis:7.4-alpine').withPassword(randomUUID()).start();
  return { url: container.getConnectionUrl(), stop: () => container.stop().then(() => {}) };
}

/** A server on loopback that a test can kill, freeze and restart. SLUICE_TEST_REDIS_SERVER chooses the program. */
export async function startLocalRedis(options: LocalRedisOptions = {}): Promise<LocalRedis> {
  const { password = randomUUID(), args = [] } = options;
  const folder = mkdtempSync(join(tmpdir(), 'sluice-test-redis-'));
  const start = (port: number) =>
    launch(folder, [
      ...`--bind 127.0.0.1 --port ${port} --appendonly yes`.split(' '),
      ...(password ? ['--requirepass', password] : []),
      ...(typeof args === 'function' ? args(port) : args),
    ]);

  let port = 0;
  let server = await whenPortIsFree(async () => start((port = await freePort())));
  const killNow = () => void server.kill('SIGKILL');
  process.on('exit', killNow);

  async function kill() {
    if (server.exitCode !== null || server.signalCode !== null) return;
    killNow();
    await once(server, 'exit');
  }

  return {
    url: `redis://${password && `:${encodeURIComponent(password)}@`}127.0.0.1:${port}`,
    port,
    password,
    folder,
    kill,
    freeze: () => void server.kill('SIGSTOP'),
    thaw: () => void server.kill('SIGCONT'),
    async restart({ wipe = false } = {}) {
      await kill();
      if (wipe) for (const name of ['appendonlydir', 'appendonly.aof']) remove(join(folder, name));
      server = await whenPortIsFree(() => start(port));
    },
    async stop() {
      await kill();
      process.off('exit', killNow);
      remove(folder);
    },
  };
}

export const redisProgram = (): string => process.env.SLUICE_TEST_REDIS_SERVER || findRedisServer();

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

function launch(cwd: string, args: string[]): Promise<ChildProcess> {
  return new Promise((resolve, reject) => {
    const server = spawn(redisProgram(), args, { cwd, stdio: 'pipe' });
    let log = '';
    const read = (chunk: Buffer) => {
      log = (log + String(chunk)).slice(-4000);
      if (/ready to accept connections/i.test(log)) resolve(server);
    };
    server.stdout.on('data', read);
    server.stderr.on('data', read);
    server.on('error', reject).on('close', () => reject(new Error(`Redis did not start:\n${log}`)));
  });
}

/** Another test can take a port between our look and the server's start. */
async function whenPortIsFree(start: () => Promise<ChildProcess>): Promise<ChildProcess> {
  for (let triesLeft = 50; ; triesLeft--) {
    try {
      return await start();
    } catch (error) {
      if (triesLeft === 0 || !/already in use/i.test(String(error))) throw error;
    }
  }
}

async function dockerAnswers(): Promise<boolean> {
  // testcontainers is slow to load, so it is asked only where an engine could be.
  const sockets = ['/var/run/docker.sock', join(homedir(), '.docker/run/docker.sock')];
  if (process.env.XDG_RUNTIME_DIR) sockets.push(join(process.env.XDG_RUNTIME_DIR, 'docker.sock'));
  if (!process.env.DOCKER_HOST && !sockets.some(existsSync)) return false;
  const { getContainerRuntimeClient } = await import('testcontainers');
  return getContainerRuntimeClient().then(
    () => true,
    () => false,
  );
}

const remove = (path: string) => rmSync(path, { recursive: true, force: true });
