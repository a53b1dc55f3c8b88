import { digestOf } from '../text.ts';
import { GitBatch } from './batch.ts';
import type { Git } from './git.ts';

/** A task id as part of a ref or file name. Different ids never share one. */
export function safeName(id: string): string {
  if (/^[A-Za-z0-9_][\w-]{0,59}$/.test(id) && !id.includes('--')) return id;
  const readable = id.replace(/\W+/g, '-').slice(0, 40).replace(/^-|-$/g, '') || 'task';
  return `${readable}--${digestOf(id).slice(0, 12)}`;
}

/** Writes the refs of one repository. */
export class Refs {
  readonly #batch: GitBatch;

  constructor(git: Git) {
    this.#batch = new GitBatch(git, ['update-ref', '-m', 'sluice', '--stdin']);
  }

  set(ref: string, commit: string): Promise<void> {
    return this.#apply(`update ${ref} ${commit}`);
  }

  /** Fails unless the ref is at `expected`, where undefined means that it does not exist. */
  swap(ref: string, commit: string, expected: string | undefined): Promise<void> {
    return this.#apply(expected ? `update ${ref} ${commit} ${expected}` : `create ${ref} ${commit}`);
  }

  delete(ref: string, expected?: string): Promise<void> {
    return this.#apply(expected ? `delete ${ref} ${expected}` : `delete ${ref}`);
  }

  close(): Promise<void> {
    return this.#batch.close();
  }

  async #apply(command: string): Promise<void> {
    await this.#batch.ask(`start\n${command}\ncommit\n`, 'commit: ok\n');
  }
}
