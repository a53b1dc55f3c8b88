import type { Draft } from '../format.ts';
import { labelledValues } from '../labelled-lines.ts';

/** "1.2", "Task 3", "**A4**" */
const NUMBER = /^[*_[`#]*(?:(?:task|step) )?#?([a-z]{0,10}-?\d+(?:\.\d+)*[a-z]?)\b/i;

/** Boxes have no ids, so a `Depends on:` line names a title, or the number that a title starts with. */
export function linkByTitle(drafts: Draft[], warn: (message: string) => void): void {
  const dependants = drafts
    .filter((draft) => draft.id === undefined)
    .map((draft) => ({ draft, values: labelledValues(draft.body, /depends[ _-]?on|blocked[ _-]?by/i) }))
    .filter(({ values }) => values.length > 0);
  if (dependants.length === 0) return;

  const byName = new Map<string, Draft | undefined>();
  for (const draft of drafts) {
    for (const name of new Set([keyOf(draft.title), numberOf(draft.id ?? draft.title)])) {
      if (name) byName.set(name, byName.has(name) ? undefined : draft);
    }
  }
  const find = (name: string) => byName.get(keyOf(name)) ?? byName.get(numberOf(name) ?? '');
  for (const { draft, values } of dependants) {
    const names = values
      .flatMap((value) => (byName.get(keyOf(value)) ? value : value.replace(/\([^()]*\)/g, '').split(/[,;&]|\band\b/)))
      .map((name) => name.trim())
      .filter((name) => /[\p{L}\p{N}]/u.test(name) && !/^\W*(?:none|nothing|n\/a)\b/i.test(name));
    draft.dependsOn = names.flatMap((name) => {
      const found = find(name);
      if (!found && draft.status.state === 'open') {
        warn(`${draft.location}: "${name}" is not the title or number of one task, so nothing waits for it.`);
      }
      return found ? (found.id ?? found.title) : [];
    });
  }
}

const keyOf = (name: string) =>
  name
    .toLowerCase()
    .replace(/[*_`"]|\.$/g, '')
    .trim();
const numberOf = (name: string) => NUMBER.exec(name)?.[1]?.toLowerCase();
