import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { buildSync } from 'esbuild';
import { onTestFinished } from 'vitest';
import { settingsSchema } from '../../../libs/shared/src/settings/schema.ts';
import { startRealClis } from '../../support/models/real-clis.ts';
import { type Script, steps } from '../../support/models/script.ts';

const HOST = buildSync({
  entryPoints: [join(import.meta.dirname, 'agent-host.ts')],
  bundle: true,
  format: 'esm',
  platform: 'node',
  write: false,
  define: { 'import.meta.dirname': JSON.stringify(import.meta.dirname) },
  banner: { js: "import { createRequire as load } from 'node:module'; const require = load(import.meta.url);" },
}).outputFiles[0].text;

export const APPROVED = { verdict: 'approved', summary: 'Fine.', findings: [] };

/** A slot, a checkout and a scripted model in which to try one agent. */
export async function rigFor(name: string, settings = {}) {
  let script: Script = steps({ say: 'Done.' });
  const clis = await startRealClis((request) => script(request));
  onTestFinished(() => clis.close());
  const [checkout, home, host] = ['checkout', 'sluice', 'host.mjs'].map((path) => join(clis.root, path));
  const [tree, git, temp] = ['tree', 'git', 'temp'].map((path) => join(home, path));
  for (const folder of [checkout, tree, temp]) mkdirSync(folder, { recursive: true });

  /** Relative paths are in the slot. */
  const write = (path: string, content: string) => {
    const file = resolve(tree, path);
    mkdirSync(dirname(file), { recursive: true });
    // It may be a link to a real CLI.
    rmSync(file, { force: true });
    writeFileSync(file, content, { mode: 0o755 });
  };
  const read = (path: string) =>
    existsSync(resolve(tree, path)) ? readFileSync(resolve(tree, path), 'utf8') : undefined;
  const runGit = (...args: string[]) => execFileSync('git', args, { cwd: tree, env: clis.env, encoding: 'utf8' });
  write(host, HOST);
  write(join(clis.home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
  runGit('init', '--quiet', `--separate-git-dir=${git}`);

  function start(lane?: object) {
    const [program, ...args] = clis.inside([process.execPath, host]);
    const child = spawn(program, args, {
      env: clis.env,
      cwd: checkout,
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
    });
    onTestFinished(() => void child.kill());
    child.send({ name, settings: settingsSchema.parse(settings), checkout, home, lane });
    const seen = { log: '', usages: [], peakMemoryMb: 0 };
    const answer = new Promise<any>((done, fail) => {
      child.on('message', (message: any) => {
        if (message.usage) seen.usages.push(message.usage);
        seen.log += message.log ?? '';
        seen.peakMemoryMb = message.peakMemoryMb;
        if (message.answer) done(message.answer);
      });
      child.on('close', (code) => fail(new Error(`The agent's host exited with ${code}`)));
    });
    return { seen, answer, abort: () => child.send('abort') };
  }

  function startLane(lane = {}) {
    const workplace = { tree, git, temp, readable: [], number: 1 };
    const defaults = { duty: 'implement', prompt: 'Do the task.', maxCommands: 0, env: {}, sandboxed: true };
    const { seen, answer, abort } = start({ ...defaults, workplace, ...lane });
    return { seen, abort, result: answer.then((result) => ({ ...result, ...seen })) };
  }

  return {
    ...clis,
    checkout,
    write,
    read,
    git: runGit,
    answer: (next: Script) => void (script = next),
    probe: () => start().answer,
    startLane,
    run: (lane = {}) => startLane(lane).result,
  };
}
