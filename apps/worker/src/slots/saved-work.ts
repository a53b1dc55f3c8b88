import type { Clone } from '#shared/git/clone';
import { safeName } from '#shared/git/refs';
import { kindOf } from '#shared/git/trailers';
import type { Work } from '#shared/protocol/work';

const attemptPrefix = (taskId: string, token: string) => `refs/sluice/saved/${safeName(taskId)}/${token}`;

/** A ref of its own for each save, so that no round overwrites another. */
export const savedRef = (taskId: string, token: string, candidate: number, save: number): string =>
  `${attemptPrefix(taskId, token)}-${candidate}-${save}`;

/** The last save of an attempt's first candidate, if this clone has one. */
export async function findSaved(clone: Clone, taskId: string, token: string): Promise<Work | undefined> {
  const format = '--format=%(refname) %(objectname) %(parent)';
  const refs = await clone.git.text([
    'for-each-ref',
    '--sort=-v:refname',
    format,
    `${attemptPrefix(taskId, token)}-1-*`,
  ]);
  const [, commit, base] = /-1-\d+ (\w+) (\w+)$/m.exec(refs) ?? [];
  return commit && base ? { commit, base } : undefined;
}

/** Whether the implementer had finished when this was saved. */
export const wasImplemented = async (clone: Clone, work: Work): Promise<boolean> =>
  kindOf(await clone.git.text(['log', '-1', '--format=%B', work.commit])) === 'saved';
