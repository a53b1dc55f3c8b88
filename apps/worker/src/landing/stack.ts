import type { Clone } from '#shared/git/clone';
import { applyOnto } from '#shared/git/merge';
import { completionMessage, takenMessage } from '#shared/git/trailers';
import type { Rejection } from '#shared/protocol/events';
import type { LandJob } from '#shared/protocol/jobs';
import { someOf } from '#shared/text';

export type Entry = LandJob['entries'][number];

/** An entry, as a commit on top of the entries before it. */
export interface Layer {
  entry: Entry;
  commit: string;
}

interface Merged {
  entry: Entry;
  /** With the user's uncommitted files that it claims, if they add anything. */
  takenTree: string | undefined;
  tree: string;
}

/** Merges the entries in order onto the tip, without a work tree. */
export async function stackUp(clone: Clone, author: string, tip: string, entries: readonly Entry[]) {
  const layers: Layer[] = [];
  const conflicting: Rejection[] = [];
  let top = await clone.treeOf(tip);
  let committing: Promise<unknown> | undefined;
  for (const entry of entries) {
    // One entry is committed while the next is merged, so that landing keeps up with a busy worker's cycles.
    const [merged] = await Promise.all([mergeEntry(clone, top, entry), committing]);
    if ('conflicts' in merged) {
      const detail = `It conflicts with work that landed first, in ${someOf(merged.conflicts, 20)}`;
      conflicting.push({ taskId: entry.task.id, token: entry.token, reason: 'conflict', detail });
    } else {
      top = merged.tree;
      committing = commitEntry(clone, author, layers.at(-1)?.commit ?? tip, merged).then((layer) => layers.push(layer));
    }
  }
  await committing;
  return { layers, conflicting };
}

async function mergeEntry(clone: Clone, onto: string, entry: Entry): Promise<Merged | { conflicts: string[] }> {
  const below = entry.taken ? await applyOnto(clone, entry.taken, onto) : { tree: onto, conflicts: [] };
  if (below.conflicts.length > 0) return below;
  const { tree, conflicts } = await applyOnto(clone, entry.work, below.tree);
  return conflicts.length > 0
    ? { conflicts }
    : { entry, tree, takenTree: below.tree === onto ? undefined : below.tree };
}

async function commitEntry(clone: Clone, author: string, onto: string, merged: Merged): Promise<Layer> {
  const { entry, takenTree, tree } = merged;
  const { task, token } = entry;
  const parent = takenTree
    ? await clone.commit({ tree: takenTree, parents: [onto], message: takenMessage(task.title), author })
    : onto;
  const completions = task.members.map((member) => ({ ...member, attempt: token }));
  const message = completionMessage(task.title, completions);
  return { entry, commit: await clone.commit({ tree, parents: [parent], message, author }) };
}
