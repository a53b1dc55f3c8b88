import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import type { Redis } from 'ioredis';
import { messageOf, UserError } from '../errors.ts';
import { runtimeFolder, withLock } from '../locks.ts';
import { distFile } from '../package-root.ts';
import { digestOf } from '../text.ts';
import { findRedisServer } from './embedded-program.ts';
import { recordedServer, startServer, stopServer } from './embedded-server.ts';
import { KEEPER_NAME, listens } from './embedded-socket.ts';

/** sun_path holds 104 bytes on macOS, the last of them a zero. */
const LONGEST_SOCKET_PATH = 103;

/** The private Redis in one folder. Any command starts it, all share it, and its keeper ends it. */
export class EmbeddedRedis {
  readonly socket: string;
  readonly warnings: string[] = [];
  readonly #folder: string;
  #starting: Promise<void> | undefined;
  #startedKeeper = false;

  constructor(folder: string) {
    this.#folder = privateFolder(folder);
    this.socket = socketFor(this.#folder);
  }

  ensureRunning(): Promise<void> {
    return (this.#starting ??= this.#startUnlessRunning().finally(() => (this.#starting = undefined)));
  }

  /** Replaces a keeper that was killed, without which the server would never end. */
  async ensureKeeper(client: Redis): Promise<void> {
    if (this.#startedKeeper) return;
    if (!String(await client.client('LIST')).includes(` name=${KEEPER_NAME} `)) this.#startKeeper();
  }

  async #startUnlessRunning(): Promise<void> {
    if (await listens(this.socket)) return;
    const program = findRedisServer();
    privateFolder(this.#folder);
    await withLock(join(this.#folder, 'start.lock'), async () => {
      if (await listens(this.socket)) return;
      // A server that is still ending, or whose socket was deleted, must not share the data file with a new one.
      await stopServer(recordedServer(this.#folder));
      await this.#startOrSetAside(program);
    });
  }

  async #startOrSetAside(program: string): Promise<void> {
    const data = join(this.#folder, 'data');
    const start = () =>
      startServer({ program, folder: this.#folder, data, socket: this.socket, onSpawn: () => this.#startKeeper() });
    const failure = await start();
    if (failure === undefined) return;

    // The data is to blame only if the server starts without it.
    const aside = join(this.#folder, `damaged-${new Date().toISOString().replaceAll(':', '-')}`);
    fs.renameSync(data, aside);
    if ((await start()) === undefined) {
      this.warnings.push(`The embedded Redis could not read its data, which is now in ${aside}. It started empty.`);
      return;
    }
    fs.rmSync(data, { recursive: true, force: true });
    fs.renameSync(aside, data);
    throw new UserError(`The embedded Redis (${program}) did not start. Mend this, or use --redis URL:\n${failure}`);
  }

  #startKeeper(): void {
    this.#startedKeeper = true;
    const args = [distFile('redis-keeper.js'), this.socket, JSON.stringify(recordedServer(this.#folder) ?? null)];
    spawn(process.execPath, args, { detached: true, stdio: 'ignore', cwd: '/', env: {} })
      .on('error', () => {})
      .unref();
  }
}

function privateFolder(folder: string): string {
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.chmodSync(folder, 0o700);
    return fs.realpathSync(folder);
  } catch (error) {
    throw new UserError(`Cannot keep the embedded Redis in ${folder}: ${messageOf(error)}. Choose another --home.`);
  }
}

function socketFor(folder: string): string {
  const inFolder = join(folder, 'redis.sock');
  if (Buffer.byteLength(inFolder) <= LONGEST_SOCKET_PATH) return inFolder;
  // With the inode in the name, a folder that was deleted and made again does not reach its old server.
  return join(runtimeFolder(), `redis-${digestOf(folder, String(fs.statSync(folder).ino))}.sock`);
}
