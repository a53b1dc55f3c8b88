import { type ChildProcess, spawn } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, UserError } from '../errors.ts';
import { isProvablyDead, isVisible, type ProcessId, parseProcessId, processIdOf } from '../process-id.ts';
import { printable } from '../text.ts';
import { answersPing } from './embedded-socket.ts';

type Launch = { program: string; folder: string; data: string; socket: string; onSpawn(): void };

const CONFIGURATION = {
  port: '0',
  unixsocketperm: '600',
  save: '',
  appendonly: 'yes',
  appendfsync: 'everysec',
  // A write that was cut short loses only itself.
  'aof-load-truncated': 'yes',
  // Plain commands can be read by every version of Redis and Valkey; their snapshot formats differ.
  'aof-use-rdb-preamble': 'no',
  'auto-aof-rewrite-min-size': '16mb',
};

/** Resolves once the server answers. If it gives up by itself, the result is the end of its log. */
export async function startServer(launch: Launch): Promise<string | undefined> {
  const log = join(launch.folder, 'redis.log');
  const server = spawnServer(launch, log);
  let spawnError: Error | undefined;
  server.on('error', (error) => (spawnError = error));
  if (server.pid !== undefined) {
    fs.writeFileSync(recordFile(launch.folder), JSON.stringify(processIdOf(server.pid)));
    launch.onSpawn();
  }

  for (let pause = 1; !(await answersPing(launch.socket)); pause = Math.min(pause * 1.1, 50)) {
    if (spawnError) return spawnError.message;
    // Being ended from outside says nothing about the data.
    const wasEnded = server.exitCode === 0 || server.signalCode === 'SIGKILL' || server.signalCode === 'SIGTERM';
    if (wasEnded) throw new UserError(`The embedded Redis was ended while it started. See ${log}, and try again.`);
    if (server.exitCode !== null || server.signalCode !== null) {
      return printable(fs.readFileSync(log, 'utf8')).trim().split('\n').slice(-4).join('\n');
    }
    await sleep(pause);
  }
  return undefined;
}

function spawnServer({ program, data, socket }: Launch, log: string): ChildProcess {
  fs.mkdirSync(data, { recursive: true });
  const args = Object.entries({ ...CONFIGURATION, unixsocket: socket }).flatMap(([key, value]) => [`--${key}`, value]);
  const output = fs.openSync(log, 'w');
  try {
    const env = { PATH: process.env.PATH };
    const server = spawn(program, args, { cwd: data, detached: true, stdio: ['ignore', output, output], env });
    server.unref();
    return server;
  } finally {
    fs.closeSync(output);
  }
}

export function recordedServer(folder: string): ProcessId | undefined {
  const file = recordFile(folder);
  return fs.existsSync(file) ? parseProcessId(fs.readFileSync(file, 'utf8')) : undefined;
}

const recordFile = (folder: string): string => join(folder, 'server.json');

/** Asks it to end, and insists after five seconds. */
export async function stopServer(server: ProcessId | undefined): Promise<void> {
  if (!server || !isVisible(server)) return;
  for (let waited = 0; !isProvablyDead(server); waited += 10) {
    try {
      if (waited % 5000 === 0) process.kill(server.pid, waited === 0 ? 'SIGTERM' : 'SIGKILL');
    } catch (error) {
      if (!hasCode(error, 'ESRCH')) throw error;
    }
    await sleep(10);
  }
}
