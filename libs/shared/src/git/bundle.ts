import { randomUUID } from 'node:crypto';
import { UserError } from '../errors.ts';
import type { Clone } from './clone.ts';

export const MOST_BUNDLE_BYTES = 100 * 2 ** 20;

/** A git bundle of the wanted commits, for a clone that has the known ones. */
export async function createBundle(clone: Clone, wanted: readonly string[], known: readonly string[]): Promise<Buffer> {
  const unknownHere = new Set(await clone.missing(known));
  const prefix = `refs/sluice/bundling/${randomUUID()}`;
  const tips = [...new Set(wanted)].map((commit, index) => ({ commit, ref: `${prefix}-${index}` }));
  try {
    for (const { ref, commit } of tips) await clone.refs.set(ref, commit);
    const excluded = known.filter((commit) => !unknownHere.has(commit)).map((commit) => `^${commit}`);
    const { stdout } = await clone.git.run(['bundle', 'create', '-q', '-', ...tips.map(({ ref }) => ref), ...excluded]);
    if (stdout.length > MOST_BUNDLE_BYTES) {
      const size = `${Math.ceil(stdout.length / 2 ** 20)} MB, and the limit is ${MOST_BUNDLE_BYTES / 2 ** 20} MB`;
      throw new UserError(`The commits that have to travel through Redis take ${size}. Push and pull them with git.`);
    }
    return stdout;
  } finally {
    for (const { ref } of tips) await clone.refs.delete(ref);
  }
}

export async function applyBundle(clone: Clone, bundle: Buffer): Promise<void> {
  await clone.withScratchFile(bundle, (path) => clone.git.run(['bundle', 'unbundle', path]));
}
