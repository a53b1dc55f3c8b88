import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { UserError, hasCode } from '../errors.ts';
import { safeForChildren } from '../privacy/child-environment.ts';

export interface GitPlace {
  cwd: string;
  gitDir?: string;
  workTree?: string;
}

interface GitOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
  /** Exit codes beside 0 that are an answer rather than a failure. */
  answers?: number[];
}

interface GitResult {
  code: number;
  stdout: Buffer;
}

export class GitError extends Error {
  override name = 'GitError';

  constructor(args: readonly string[], stderr: string) {
    super(`git ${args.find((arg) => /^[a-z-]+$/.test(arg) && !arg.startsWith('-'))} failed: ${stderr.trim()}`);
  }
}

// Sluice runs no hook, and starts nothing that goes on in the background.
const QUIET = ['core.hooksPath=/dev/null', 'core.fsmonitor=false', 'gc.auto=0', 'maintenance.auto=false'].flatMap(
  (setting) => ['-c', setting],
);

const NOT_INHERITED =
  /^(SLUICE_|GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE|PREFIX|DIFF_OPTS|\w+_PATHSPECS)$)/;

export const gitEnvironment = (): NodeJS.ProcessEnv =>
  safeForChildren(Object.fromEntries(Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name))));

/** Runs git in one place. Built on spawn, because a task's overhead is mostly these calls. */
export class Git {
  readonly #place: GitPlace;
  readonly #env: NodeJS.ProcessEnv;

  constructor(place: GitPlace) {
    this.#place = place;
    this.#env = {
      ...gitEnvironment(),
      LC_ALL: 'C',
      GIT_OPTIONAL_LOCKS: '0',
      GIT_TERMINAL_PROMPT: '0',
      GIT_DIR: place.gitDir,
      GIT_WORK_TREE: place.workTree,
    };
  }

  start(args: readonly string[]): ChildProcessWithoutNullStreams {
    return this.#spawn('git', [...QUIET, ...args]);
  }

  run(args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
    return this.#finish(this.#spawn('git', [...QUIET, ...args], options.env), args, options);
  }

  /** `git first && git second`. A shell starts the second for far less than a process as large as Node can. */
  async runBoth(first: readonly string[], second: readonly string[], options: GitOptions = {}): Promise<string> {
    const words = [...first, ...second];
    // The words are parameters, so that none of them is read as shell syntax.
    const parameters = words.map((_, index) => `"\${${index + 1}}"`);
    const [one, other] = [parameters.slice(0, first.length), parameters.slice(first.length)];
    const script = ['git', ...QUIET, ...one, '&& exec git', ...QUIET, ...other].join(' ');
    const child = this.#spawn('/bin/sh', ['-c', script, 'sh', ...words], options.env);
    return (await this.#finish(child, first, options)).stdout.toString().trimEnd();
  }

  /** The output without its final newline. */
  async text(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.run(args, options)).stdout.toString().replace(/\n$/, '');
  }

  /** The entries of a command that was given -z. */
  async entries(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return (await this.text(args, options)).split('\0').filter(Boolean);
  }

  async resolve(revision: string): Promise<string | undefined> {
    return (await this.text(['rev-parse', '--quiet', '--verify', revision], { answers: [1] })) || undefined;
  }

  async isAncestor(ancestor: string, descendant: string): Promise<boolean> {
    return (await this.run(['merge-base', '--is-ancestor', ancestor, descendant], { answers: [1] })).code === 0;
  }

  /** Detached, so that Ctrl-C does not reach a git that is saving work. */
  #spawn(program: string, args: string[], env?: Record<string, string>): ChildProcessWithoutNullStreams {
    const child = spawn(program, args, {
      cwd: this.#place.cwd,
      env: env ? { ...this.#env, ...env } : this.#env,
      detached: true,
    });
    // If git stops reading, its exit code tells why.
    child.stdin.on('error', () => {});
    return child;
  }

  #finish(child: ChildProcessWithoutNullStreams, args: readonly string[], options: GitOptions): Promise<GitResult> {
    return new Promise((resolve, reject) => {
      const stdout: Buffer[] = [];
      const stderr: Buffer[] = [];
      child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
      child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
      child.on('error', (error) => {
        const missing = `git could not be started in ${this.#place.cwd}. Check that git is installed and the folder exists.`;
        reject(hasCode(error, 'ENOENT') ? new UserError(missing) : error);
      });
      child.on('close', (code) => {
        if (code === 0 || (code !== null && options.answers?.includes(code))) {
          resolve({ code, stdout: Buffer.concat(stdout) });
        } else reject(new GitError(args, Buffer.concat(stderr).toString()));
      });
      child.stdin.end(options.input);
    });
  }
}
