import { realpathSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { markTrailers } from '#shared/git/trailers';
import { someOf } from '#shared/text';
import { checkoutFiles } from '../backlog/files.ts';
import { type Marking, markEdits } from '../branch/done-marks.ts';
import type { UserRepository } from '../branch/user-repository.ts';

/** Marks a backlog that no commit could: one that is untracked or has uncommitted changes. Returns what to tell the user. */
export async function markInPlace(repository: UserRepository, marking: Marking): Promise<string[]> {
  const { root } = repository.checkout;
  const { edits, retired } = await markEdits(checkoutFiles(root), marking);
  if (edits.length === 0) return [];
  for (const { path, content } of edits) {
    const file = realpathSync(resolve(root, path));
    const draft = `${file}.sluice-${process.pid}`;
    writeFileSync(draft, content, { mode: statSync(file).mode });
    renameSync(draft, file);
  }
  await repository.record('Marked in place', markTrailers(retired));
  return [`The done marks in ${someOf(edits.map(({ path }) => path))} are not committed, because the backlog was not.`];
}
