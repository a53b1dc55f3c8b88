import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { build } from 'esbuild';
import { onTestFinished } from 'vitest';

const root = join(import.meta.dirname, '../..');

export type Child = { process: ChildProcess; line(): Promise<string>; exited: Promise<unknown[]> };

/** A folder that is removed when the test ends. */
export function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'sluice-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** Bundles a script that imports our source. The result starts it as a real process, killed when the test ends. */
export async function childScript(contents: string): Promise<(args?: string[], env?: NodeJS.ProcessEnv) => Child> {
  const outfile = join(scratchFolder(), 'script.mjs');
  await build({
    stdin: { contents, resolveDir: root, loader: 'ts' },
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    define: { 'import.meta.dirname': JSON.stringify(root) },
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
  });
  return (args = [], env = {}) => {
    const child = spawn(process.execPath, [outfile, ...args], {
      env: { ...process.env, ...env },
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    return { process: child, line: async () => (await lines.next()).value, exited: once(child, 'exit') };
  };
}
