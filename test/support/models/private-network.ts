import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const HAS_NAMESPACES = process.platform === 'linux';

// `unshare -rn` needs no root. bubblewrap brings loopback up, which would otherwise need iproute2.
// It also maps the user back, or all users would share root's folders in /tmp.
const ISOLATE = [
  ['unshare', '-rn', 'bwrap', '--dev-bind', '/', '/', '--unshare-net'],
  ['--unshare-user', '--uid', String(process.getuid()), '--gid', String(process.getgid())],
].flat();

/** A network with nothing but loopback, where `url` leads to the server on `socket`. macOS has no such namespace. */
export async function openPrivateNetwork(socket: string) {
  const bridge = [process.execPath, join(import.meta.dirname, 'loopback-bridge.mjs'), socket];
  const [program, ...args] = HAS_NAMESPACES ? [...ISOLATE, ...bridge] : bridge;
  const holder = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const closed = once(holder, 'close');
  const [line] = await Promise.race([once(createInterface(holder.stdout), 'line'), closed]);
  if (typeof line !== 'string') throw new Error(`Could not make a network namespace with: ${ISOLATE.join(' ')}`);
  const { pid, port } = JSON.parse(line);
  const nsenter = ['nsenter', `--target=${pid}`, '--user', '--net', '--preserve-credentials'];

  return {
    url: `http://127.0.0.1:${port}`,
    /** The command line that runs `argv` in this network. It keeps its pid, so signals reach it. */
    inside: (argv: string[]) => (HAS_NAMESPACES ? [...nsenter, ...argv] : argv),
    async close() {
      holder.stdin.end();
      await closed;
    },
  };
}
