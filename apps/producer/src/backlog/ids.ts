import { digestOf } from '#shared/text';
import type { Draft } from './format.ts';

const LONGEST_SLUG = 40;

/** Gives every draft an id. One that comes from a title depends on no other task, unless two titles are alike. */
export function withIds(drafts: Draft[]): { draft: Draft; id: string; identity: string }[] {
  const taken = new Set(drafts.flatMap((draft) => draft.id?.toLowerCase() ?? []));
  const copies = new Map<string, number>();
  for (const { id, identity } of drafts) if (id === undefined) copies.set(identity, (copies.get(identity) ?? 0) + 1);
  const lastNumber = new Map<string, number>();

  return drafts.map((draft) => {
    if (draft.id !== undefined) return { draft, id: draft.id, identity: draft.identity };
    // Otherwise a copy that is added above a completed task would pass for it.
    const identity = copies.get(draft.identity) === 1 ? draft.identity : `${draft.place ?? ''}\n${draft.identity}`;
    let id = slugOf(draft.title);
    if (taken.has(id)) id = `${id}-${shortDigest(identity)}`;
    for (const stem = id; taken.has(id); ) {
      const number = (lastNumber.get(stem) ?? 1) + 1;
      lastNumber.set(stem, number);
      id = `${stem}-${number}`;
    }
    taken.add(id);
    return { draft, id, identity };
  });
}

function slugOf(title: string): string {
  const words = title
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\]\([^()\s]*\)|['’]|\uFE0F/g, '')
    .match(/[\p{L}\p{M}\p{N}]+/gu);
  if (!words) return `task-${shortDigest(title)}`;
  const slug = words.join('-');
  if (slug.length <= LONGEST_SLUG) return slug;
  const wholeWords = slug.slice(0, LONGEST_SLUG + 1).replace(/-[^-]{0,20}$|[\uD800-\uDBFF]$/, '');
  return `${wholeWords}-${shortDigest(slug)}`;
}

const shortDigest = (text: string) => digestOf(text).slice(0, 4);
