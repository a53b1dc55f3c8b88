import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { runSettingsSchema } from '#shared/settings/schema';
import type { ProcessRequest } from '../../../apps/worker/src/process/process.ts';
import { createSandbox } from '../../../apps/worker/src/sandbox/sandbox.ts';
import { newSupervisor, scratchFolder, startLane, workplaceIn } from '../process/lanes.ts';

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content, { mode: 0o755 });
  }
}

/** A made-up user: a HOME that holds these files, a checkout, and Sluice's home with one slot. */
export function newMachine(files: Record<string, string> = {}) {
  const root = scratchFolder();
  const user = join(root, 'user');
  const [checkout, home] = [join(root, 'checkout'), join(user, 'state')];
  writeFiles(user, { 'notes.txt': 'notes', ...files });
  writeFiles(checkout, { 'README.md': 'readme' });
  const workplace = workplaceIn(join(home, 'slots/1'));
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of Object.keys(process.env)) {
    if (/^(npm_config_|XDG_|CARGO_HOME|GOPATH|GRADLE_USER_HOME)|CACHE/i.test(name)) vi.stubEnv(name, undefined);
  }
  vi.stubEnv('HOME', user);

  async function confine(settings = {}, programs: string[] = []) {
    const sandbox = await createSandbox({ home, checkout, settings: runSettingsSchema.parse(settings), programs });
    const runner = newSupervisor().runnerFor(workplace, sandbox);
    const start = (script: string, options: Partial<ProcessRequest> = {}) => startLane(runner, script, options);
    const run = (script: string, purpose: ProcessRequest['purpose'] = { kind: 'validation' }) =>
      start(script, { purpose }).ended;
    /** Those of the paths for which the command, with "$path" in it, succeeds. */
    const where = async (command: string, paths: string[], purpose?: ProcessRequest['purpose']) => {
      const { stdout, stderr, exitCode } = await run(
        `for path in ${paths.join(' ')}; do (${command}) >/dev/null 2>&1 && echo "$path"; done; :`,
        purpose,
      );
      if (exitCode !== 0) throw new Error(stderr);
      return stdout.replaceAll(user, '~').split('\n').filter(Boolean);
    };
    return {
      start,
      run,
      where,
      readable: where.bind(undefined, 'cat "$path"'),
      writable: where.bind(undefined, 'echo changed >> "$path"'),
    };
  }
  return { root, user, checkout, home, workplace, confine };
}

export async function listen(address: { path: string } | { host: string; port: number }) {
  if ('path' in address) mkdirSync(dirname(address.path), { recursive: true });
  const server = createServer((socket) => socket.destroy()).listen(address);
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return server;
}
