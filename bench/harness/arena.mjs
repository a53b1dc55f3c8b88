import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { remove, scratchFolder, writeFiles } from './folders.mjs';
import { start } from './processes.mjs';
import { templateOf } from './repository.mjs';
import { resultFolders } from './tasks.mjs';

/** Lends a fresh place for one run. Whatever was started or written there is gone afterwards. */
export async function inArena(use) {
  const arena = new Arena();
  try {
    return await use(arena);
  } finally {
    for (const cleanUp of arena.cleanUps.toReversed()) await cleanUp();
    remove(arena.folder);
  }
}

class Arena {
  folder = scratchFolder('run');
  root = join(this.folder, 'repo');
  /** What the agents' scripts may write, outside the repository. */
  shared = join(this.folder, 'shared');
  bin = join(this.shared, 'bin');
  cleanUps = [];

  constructor() {
    const home = join(this.folder, 'user');
    const inherited = process.env.PATH.split(delimiter).filter((folder) => !folder.includes('node_modules'));
    this.env = { PATH: [this.bin, ...inherited].join(delimiter), HOME: home, GIT_CONFIG_NOSYSTEM: '1' };
    writeFiles(home, { '.gitconfig': '[user]\n\tname = Bench\n\temail = bench@example.com\n' });
    mkdirSync(join(this.shared, 'stamps'), { recursive: true });
    // No contestant may find an agent that is really installed.
    for (const agent of ['claude', 'codex']) {
      if (inherited.some((folder) => existsSync(join(folder, agent)))) this.script(agent, 'exit 127');
    }
  }

  script(name, text) {
    writeFiles(this.bin, { [name]: `#!/bin/sh\n${text}\n` }, 0o755);
    return join(this.bin, name);
  }

  git(...args) {
    execFileSync('git', args, { cwd: this.root, env: this.env });
  }

  /** Checks out the work's repository, and commits the contestant's own files on top. */
  checkOut({ fileCount, tasks, files }, ownFiles) {
    execFileSync('git', ['clone', '--quiet', templateOf(fileCount, this.env), this.root], { env: this.env });
    this.git('remote', 'remove', 'origin');
    writeFiles(this.root, { ...resultFolders(tasks), ...files, ...ownFiles });
    this.git('add', '--all');
    this.git('commit', '--quiet', '--message', 'Add the backlog');
  }

  start(argv, { cwd = this.root, env } = {}) {
    const log = join(this.folder, `output-${this.cleanUps.length}.txt`);
    const program = start(argv, { cwd, env: { ...this.env, ...env }, log });
    this.cleanUps.push(() => program.stop());
    return program;
  }

  /** Fails unless every task's line is committed in its file, on one of these refs. */
  checkResults(tasks, refs) {
    // Finding nothing, or no such ref, is an error to git. The message below says more.
    const args = ['grep', '-e', '^done ', ...refs, '--', 'results'];
    const { stdout } = spawnSync('git', args, { cwd: this.root, env: this.env, encoding: 'utf8', maxBuffer: Infinity });
    const found = new Set(stdout.split('\n').map((line) => line.slice(line.indexOf(':') + 1)));
    expectAll(tasks, 'have no result', ({ id, path }) => found.has(`${path}:done ${id}`));
  }

  /** The lines that scripts have added to a file in the shared folder. */
  lines(name) {
    const file = join(this.shared, name);
    return existsSync(file) ? readFileSync(file, 'utf8').trimEnd().split('\n') : [];
  }

  /** When each task's agent worked, in seconds since 1970. */
  spans(tasks) {
    const stamp = (name) => statSync(join(this.shared, 'stamps', name)).mtimeMs / 1000;
    return tasks.map(({ id }) => ({ start: stamp(`${id}.start`), end: stamp(`${id}.end`) }));
  }
}

export function expectAll(tasks, complaint, isFine) {
  const bad = tasks.filter((task) => !isFine(task));
  if (bad.length > 0) throw new Error(`${bad.length} of ${tasks.length} tasks ${complaint}, such as ${bad[0].id}`);
}
