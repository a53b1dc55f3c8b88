import { AnswerTooLarge } from '#shared/git/batch';
import { MOST_DIFF_BYTES } from '#shared/git/clone';
import { type FileChange, pathsOf } from '#shared/git/diff';
import type { PrivacyHit } from '#shared/privacy/privacy';
import type { Work } from '#shared/protocol/work';
import { Blocked } from '../cycle/cycle.ts';
import type { Workshop } from '../site.ts';
import { guardedPaths, outOfScope } from './scope.ts';

/** What can be told about captured work without running anything. */
export interface Audit {
  work: Work;
  tree: string;
  changes: FileChange[];
  privacyHits: PrivacyHit[];
  outOfScope: string[];
  /** Files that still hold the markers of one of Sluice's merges. */
  unresolved: string[];
}

// Sluice merges commits by id, so its markers differ from any that a test fixture would hold.
const CONFLICT_MARKER = /^(<{7}|>{7}) [0-9a-f]{40}/m;

export async function audit({ clone, privacy, spec }: Workshop, work: Work, claim: readonly string[]): Promise<Audit> {
  const changes = await clone.changes(work.base, work.commit).catch((error: unknown) => {
    if (!(error instanceof AnswerTooLarge)) throw error;
    const detail = `The diff is larger than ${MOST_DIFF_BYTES / 2 ** 20} MB. Add build output to .gitignore.`;
    throw new Blocked({
      reason: 'scope',
      detail: `${detail} The work is commit ${work.commit} in the worker's clone.`,
    });
  });
  return {
    work,
    tree: await clone.treeOf(work.commit),
    changes,
    privacyHits: await privacy.audit(changes),
    outOfScope: outOfScope(pathsOf(changes), claim, guardedPaths(spec.settings)),
    unresolved: changes.filter(({ addedText }) => CONFLICT_MARKER.test(addedText)).map(({ path }) => path),
  };
}

/** The work, if it may leave this worker and there is any. */
export const shareable = ({ work, changes, privacyHits }: Audit): Work | undefined =>
  privacyHits.length === 0 && changes.length > 0 ? work : undefined;
