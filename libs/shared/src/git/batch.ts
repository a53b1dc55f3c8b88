import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { Turns } from '../waiting.ts';
import { type Git, GitError } from './git.ts';

export class AnswerTooLarge extends Error {}

/** One of git's own batch modes, kept running so that a question costs no new process. */
export class GitBatch {
  readonly #git: Git;
  readonly #args: string[];
  #child: ChildProcessWithoutNullStreams | undefined;
  readonly #turns = new Turns();

  constructor(git: Git, args: string[]) {
    this.#git = git;
    this.#args = args;
  }

  /** Resolves with what git prints before `ending`. After a failure, the next question starts git again. */
  ask(question: string | Buffer, ending = '\n', mostBytes = Infinity): Promise<Buffer> {
    return this.#turns.take(() => this.#exchange(question, Buffer.from(ending), mostBytes));
  }

  async close(): Promise<void> {
    await this.#turns.idle();
    this.#child?.stdin.end();
    this.#child = undefined;
  }

  #exchange(question: string | Buffer, ending: Buffer, mostBytes: number): Promise<Buffer> {
    const child = (this.#child ??= this.#start());
    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      let size = 0;
      let last = Buffer.alloc(0);
      let stderr = '';

      const stopListening = () => {
        child.stdout.off('data', onStdout);
        child.stderr.off('data', onStderr);
        child.off('close', onClose);
      };
      const fail = (error: Error) => {
        stopListening();
        this.#forget(child);
        child.kill();
        reject(error);
      };
      const onStderr = (chunk: Buffer) => (stderr += chunk.toString());
      const onClose = () => fail(new GitError(this.#args, stderr));
      const onStdout = (chunk: Buffer) => {
        chunks.push(chunk);
        size += chunk.length;
        if (size > mostBytes) return fail(new AnswerTooLarge());
        last = Buffer.concat([last, chunk.subarray(-ending.length)]).subarray(-ending.length);
        if (!last.equals(ending)) return;
        stopListening();
        resolve(Buffer.concat(chunks, size - ending.length));
      };

      child.stdout.on('data', onStdout);
      child.stderr.on('data', onStderr);
      child.on('close', onClose);
      child.stdin.write(question);
    });
  }

  #start(): ChildProcessWithoutNullStreams {
    const child = this.#git.start(this.#args);
    const forget = () => this.#forget(child);
    return child.on('error', forget).on('exit', forget);
  }

  #forget(child: ChildProcessWithoutNullStreams): void {
    if (this.#child === child) this.#child = undefined;
  }
}
