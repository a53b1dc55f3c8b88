import { posix } from 'node:path';
import type { Clone } from '#shared/git/clone';
import type { BacklogFiles, FileEdit } from '../backlog/backlog.ts';
import { withScratchIndex } from './scratch-index.ts';

/** A commit's files, to read a backlog from and to write done marks into. */
export class CommitFiles implements BacklogFiles {
  readonly #clone: Clone;
  readonly #commit: string;
  readonly #entries: Map<string, { mode: string; id: string }>;
  readonly #contents = new Map<string, Buffer>();

  private constructor(clone: Clone, commit: string, entries: Map<string, { mode: string; id: string }>) {
    this.#clone = clone;
    this.#commit = commit;
    this.#entries = entries;
  }

  static async open(clone: Clone, commit: string): Promise<CommitFiles> {
    const entries = new Map<string, { mode: string; id: string }>();
    for (const line of await clone.git.entries(['ls-tree', '-r', '-z', commit])) {
      const [mode = '', , id = ''] = line.split(/[ \t]/, 3);
      if (mode.startsWith('100')) entries.set(line.slice(line.indexOf('\t') + 1), { mode, id });
    }
    return new CommitFiles(clone, commit, entries);
  }

  async read(path: string): Promise<Buffer | undefined> {
    const file = posix.normalize(path);
    if (this.#entries.has(file) && !this.#contents.has(file)) await this.#load([file]);
    return this.#contents.get(file);
  }

  async list(folder: string): Promise<string[] | undefined> {
    const prefix = posix.join(folder, '/').replace(/^\.\/$/, '');
    const inside = [...this.#entries.keys()]
      .filter((path) => path.startsWith(prefix))
      .map((path) => path.slice(prefix.length));
    // A folder's tasks are read next, and one git call serves them all.
    await this.#load(inside.filter((name) => /^[^/]+\.md$/i.test(name)).map((name) => prefix + name));
    return inside.length > 0 ? [...new Set(inside.map((name) => name.replace(/\/.*/s, '')))] : undefined;
  }

  /** The commit's tree with these files replaced. */
  treeWith(edits: readonly FileEdit[]): Promise<string> {
    const { git } = this.#clone;
    return withScratchIndex(this.#clone, this.#commit, async (env) => {
      const lines: string[] = [];
      for (const { path, content } of edits) {
        const id = await git.text(['hash-object', '-w', '--no-filters', '--stdin'], { input: content });
        lines.push(`${this.#entries.get(path)?.mode ?? '100644'} ${id}\t${path}\0`);
      }
      await git.run(['update-index', '-z', '--index-info'], { env, input: lines.join('') });
    });
  }

  async #load(paths: string[]): Promise<void> {
    if (paths.length === 0) return;
    const input = paths.map((path) => `${this.#entries.get(path)?.id}\n`).join('');
    const { stdout } = await this.#clone.git.run(['cat-file', '--batch=%(objectsize)'], { input });
    let at = 0;
    for (const path of paths) {
      const start = stdout.indexOf('\n', at) + 1;
      const end = start + Number(stdout.toString('utf8', at, start));
      this.#contents.set(path, stdout.subarray(start, end));
      at = end + 1;
    }
  }
}
