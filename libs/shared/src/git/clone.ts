import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withLock } from '../locks.ts';
import { GitBatch } from './batch.ts';
import { type FileChange, parseDiff } from './diff.ts';
import { Git } from './git.ts';
import { Refs } from './refs.ts';

export const MOST_DIFF_BYTES = 100 * 2 ** 20;

const TREES_REMEMBERED = 10_000;

export interface NewCommit {
  tree: string;
  parents: string[];
  message: string;
  /** "Name <email>" */
  author: string;
}

/** Sluice's own bare clone. Every commit is made here first. */
export class Clone {
  readonly folder: string;
  /** Processes with the same id share these objects, so nothing has to travel between them. */
  readonly id: string;
  readonly git: Git;
  readonly refs: Refs;
  readonly #batches: Record<'lookUp' | 'commit' | 'tree' | 'top' | 'deep' | 'paths' | 'patches', GitBatch>;
  readonly #knownTrees = new Map<string, string>();

  constructor(folder: string, id: string) {
    this.folder = folder;
    this.id = id;
    this.git = new Git({ cwd: folder, gitDir: folder });
    this.refs = new Refs(this.git);
    const diff = ['diff-tree', '--stdin', '--no-commit-id', '-z', '--raw'];
    this.#batches = {
      lookUp: new GitBatch(this.git, ['cat-file', '--batch-check=%(objectname)']),
      commit: new GitBatch(this.git, ['hash-object', '-w', '-t', 'commit', '--no-filters', '--stdin-paths']),
      tree: new GitBatch(this.git, ['mktree', '--batch', '-z', '--missing']),
      top: new GitBatch(this.git, diff),
      deep: new GitBatch(this.git, [...diff, '-r', '-t']),
      paths: new GitBatch(this.git, [...diff, '-r']),
      // --text, so that calling a file binary hides nothing from the audits.
      patches: new GitBatch(this.git, [...diff, '-r', '--patch', '--text', '--find-renames', '--irreversible-delete']),
    };
  }

  /** The id that a revision such as `<commit>^{tree}` names, if this clone has it. */
  async lookUp(revision: string): Promise<string | undefined> {
    const answer = (await this.#batches.lookUp.ask(`${revision}\n`)).toString();
    return /^[0-9a-f]+$/.test(answer) ? answer : undefined;
  }

  async missing(commits: readonly string[]): Promise<string[]> {
    const found = await Promise.all(commits.map((commit) => this.lookUp(commit)));
    return commits.filter((_, index) => found[index] === undefined);
  }

  /** A tree is its own. */
  async treeOf(commit: string): Promise<string> {
    const tree = this.#knownTrees.get(commit) ?? (await this.lookUp(`${commit}^{tree}`));
    if (!tree) throw new Error(`Commit ${commit} is not in ${this.folder}`);
    return this.#rememberTree(commit, tree);
  }

  /** The files and folders that differ between two trees, as `git diff-tree -z --raw` prints them, a character a byte. */
  async compareEntries(from: string, to: string, reach: 'top' | 'deep'): Promise<string> {
    return (await this.#askForDiff(this.#batches[reach], from, to)).toString('latin1');
  }

  /** Takes entries in the form of `git ls-tree`, a character a byte. */
  async makeTree(entries: readonly string[]): Promise<string> {
    const tree = (await this.#batches.tree.ask(Buffer.from(`${entries.join('\0')}\0\0`, 'latin1'))).toString();
    return this.#rememberTree(tree, tree);
  }

  /** Whether two commits have the same parent and the same files. */
  async areAlike(one: string, other: string): Promise<boolean> {
    const shapeOf = async (commit: string) => `${await this.lookUp(`${commit}^`)} ${await this.treeOf(commit)}`;
    return (await shapeOf(one)) === (await shapeOf(other));
  }

  async commit({ tree, parents, message, author }: NewCommit): Promise<string> {
    const signature = `${author} ${Math.floor(Date.now() / 1000)} +0000`;
    const headers = [`tree ${tree}`, ...parents.map((parent) => `parent ${parent}`)];
    const text = [...headers, `author ${signature}`, `committer ${signature}`, '', `${message.trimEnd()}\n`].join('\n');
    const commit = await this.withScratchFile(text, async (path) =>
      (await this.#batches.commit.ask(`${path}\n`)).toString(),
    );
    this.#rememberTree(commit, tree);
    return commit;
  }

  /** What changed between two commits, with patches. Throws AnswerTooLarge past MOST_DIFF_BYTES. */
  changes(from: string, to: string): Promise<FileChange[]> {
    return this.#diff(this.#batches.patches, from, to);
  }

  /** The same without patches and without looking for renames. */
  changedFiles(from: string, to: string): Promise<FileChange[]> {
    return this.#diff(this.#batches.paths, from, to);
  }

  /** Copies commits from a repository on this machine, unless they are here already. */
  async fetch(repository: string, commits: readonly string[]): Promise<void> {
    const wanted = (await this.missing(commits)).map((commit) => `+${commit}:refs/sluice/fetched/${commit}`);
    if (wanted.length > 0) await this.fetchRefs(repository, [...wanted, '+refs/tags/*:refs/tags/*']);
  }

  async fetchRefs(repository: string, refspecs: readonly string[]): Promise<void> {
    // A pack appears all at once, so a commit that is here always has its files here too.
    const fetch = ['-c', 'fetch.unpackLimit=1', 'fetch', '--quiet', '--no-tags', '--no-write-fetch-head'];
    const args = [...fetch, '--update-shallow', '--no-recurse-submodules', '--', repository, ...refspecs];
    await this.locked(() => this.git.run(args));
  }

  /** For the few commands that write files which all slots share. */
  locked<T>(work: () => Promise<T>): Promise<T> {
    return withLock(`${this.folder}.lock`, work);
  }

  async withScratchFile<T>(content: string | Buffer, use: (path: string) => Promise<T>): Promise<T> {
    const path = join(this.folder, `scratch-${randomUUID()}`);
    try {
      writeFileSync(path, content);
      return await use(path);
    } finally {
      rmSync(path, { force: true });
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.refs, ...Object.values(this.#batches)].map((batch) => batch.close()));
  }

  async #diff(batch: GitBatch, from: string, to: string): Promise<FileChange[]> {
    // diff-tree skips a commit that it cannot find, which must never read as "no change".
    const [fromTree, toTree] = await Promise.all([this.treeOf(from), this.treeOf(to)]);
    return fromTree === toTree ? [] : parseDiff((await this.#askForDiff(batch, fromTree, toTree)).toString());
  }

  async #askForDiff(batch: GitBatch, fromTree: string, toTree: string): Promise<Buffer> {
    // It echoes the pair of trees, and any line that names no object. No file holds this one.
    const ending = `end-${randomUUID()}\n`;
    const pair = `${fromTree} ${toTree}\n`;
    const output = await batch.ask(pair + ending, ending, MOST_DIFF_BYTES);
    if (output.length < pair.length) throw new Error(`git could not compare ${fromTree} with ${toTree}`);
    return output.subarray(pair.length);
  }

  #rememberTree(commit: string, tree: string): string {
    if (this.#knownTrees.size >= TREES_REMEMBERED) this.#knownTrees.clear();
    this.#knownTrees.set(commit, tree);
    return tree;
  }
}
