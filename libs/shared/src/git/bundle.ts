import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { UserError } from '../errors.ts';
import type { Clone } from './clone.ts';
import { type Git, GitError } from './git.ts';

export const MOST_BUNDLE_BYTES = 100 * 2 ** 20;
const MOST_PACKS = 50;

/** The first of the commits that a repository has, which is where bundles for it can start. */
export async function newestCommitIn(git: Git, newestFirst: readonly string[]): Promise<string | undefined> {
  const answers = await git.text(['cat-file', '--batch-check=%(objectname)'], { input: newestFirst.join('\n') });
  return /^\w+$/m.exec(answers)?.[0];
}

/** A git bundle of the wanted commits, for a clone that has the known ones. */
export async function createBundle(clone: Clone, wanted: readonly string[], known: readonly string[]): Promise<Buffer> {
  const unknownHere = new Set(await clone.missing(known));
  const prefix = `refs/sluice/bundling/${randomUUID()}`;
  const tips = [...new Set(wanted)].map((commit, index) => ({ commit, ref: `${prefix}-${index}` }));
  try {
    for (const { ref, commit } of tips) await clone.refs.set(ref, commit);
    const excluded = known.filter((commit) => !unknownHere.has(commit)).map((commit) => `^${commit}`);
    return await readBundle(clone, ['bundle', 'create', '-q', '-', ...tips.map(({ ref }) => ref), ...excluded]);
  } finally {
    for (const { ref } of tips) await clone.refs.delete(ref);
  }
}

/** Stops reading at the limit, which ends git too. */
async function readBundle(clone: Clone, args: string[]): Promise<Buffer> {
  const git = clone.git.start(args);
  git.stdin.end();
  const read = async () => {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of git.stdout as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      size += chunk.length;
      if (size <= MOST_BUNDLE_BYTES) continue;
      const cause = `The commits take more than ${MOST_BUNDLE_BYTES / 2 ** 20} MB, the most that travels through Redis`;
      throw new UserError(`${cause}. Fetch them with git instead, from ${clone.folder}.`);
    }
    return Buffer.concat(chunks);
  };
  const [bundle, stderr] = await Promise.all([read(), text(git.stderr), once(git, 'close')]);
  if (git.exitCode !== 0) throw new GitError(args, stderr);
  return bundle;
}

export async function applyBundle(clone: Clone, bundle: Buffer): Promise<void> {
  await clone.withScratchFile(bundle, (path) => clone.git.run(['bundle', 'unbundle', path]));
  // The commits are here whether or not this works.
  await mergePacks(clone).catch(() => {});
}

/** Each bundle leaves a pack, and every git command opens them all. A geometric repack drops no object. */
async function mergePacks(clone: Clone): Promise<void> {
  const packs = readdirSync(join(clone.folder, 'objects/pack')).filter((name) => name.endsWith('.pack'));
  if (packs.length <= MOST_PACKS) return;
  await clone.locked(() => clone.git.run(['repack', '-d', '-n', '-q', '--geometric=2', '--no-write-bitmap-index']));
}
