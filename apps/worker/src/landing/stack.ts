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
  tree: string;
}

/** Merges the entries in order onto the tip, without a work tree. */
export async function stackUp(clone: Clone, author: string, tip: string, entries: readonly Entry[]) {
  const layers: Layer[] = [];
  const conflicting: Rejection[] = [];
  for (const entry of entries) {
    const result = await addLayer(clone, author, layers.at(-1)?.commit ?? tip, entry);
    if ('commit' in result) layers.push(result);
    else {
      const detail = `It conflicts with work that landed first, in ${someOf(result.conflicts, 20)}`;
      conflicting.push({ taskId: entry.task.id, token: entry.token, reason: 'conflict', detail });
    }
  }
  return { layers, conflicting };
}

async function addLayer(
  clone: Clone,
  author: string,
  onto: string,
  entry: Entry,
): Promise<Layer | { conflicts: string[] }> {
  const { task, token, taken, work } = entry;
  let parent = onto;
  if (taken) {
    const { tree, conflicts } = await applyOnto(clone, taken, parent);
    if (conflicts.length > 0) return { conflicts };
    if (tree !== (await clone.treeOf(parent))) {
      parent = await clone.commit({ tree, parents: [parent], message: takenMessage(task.title), author });
    }
  }
  const { tree, conflicts } = await applyOnto(clone, work, parent);
  if (conflicts.length > 0) return { conflicts };
  const message = completionMessage(
    task.title,
    task.members.map((member) => ({ ...member, attempt: token })),
  );
  return { entry, tree, commit: await clone.commit({ tree, parents: [parent], message, author }) };
}
