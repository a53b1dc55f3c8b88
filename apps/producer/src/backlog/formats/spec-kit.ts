import { posix } from 'node:path';
import type { BacklogFiles } from '../backlog.ts';
import type { Draft, Format } from '../format.ts';
import { type Box, statusOfBox } from '../syntax/box.ts';
import { lineageOf, type Outline, plainHeading, type Section } from '../syntax/outline.ts';
import { proseAround, warnOfStrayBoxes } from '../syntax/prose.ts';
import { readBox } from './checklist.ts';

/** "T001", "T045a", "**T012**:", "[T003]" */
const ID = /^(?:\*\*|~~|\[|`)*(T\d{2,}[a-z]{0,2}(?:[.-][A-Za-z\d]+)*)(?![\p{L}\p{N}])(?:\*\*|~~|\]|`|[:.])*\s*/u;
const TAGS = /^(?:[*`]*\[[^\]]{1,30}\](?!\()[*`:]*\s*)*/;
const DOCUMENTS = ['spec.md', 'plan.md', 'data-model.md', 'research.md', 'quickstart.md', 'contracts'];

export const specKit: Format<Outline> = {
  name: 'spec-kit',
  recognises(outline) {
    const boxes = boxesOf(outline);
    const withId = boxes.filter(hasId).length;
    return withId > 0 && (withId * 2 >= boxes.length || boxes.some((box) => /^\S*T001\b/.test(box.text)));
  },
  async read(outline, { files, warn }) {
    warnOfStrayBoxes(outline, warn);
    const boxes = boxesOf(outline).flatMap(tasksIn);
    const contextOf = proseAround(outline, boxes, await documentsBeside(outline.file.path, files));
    for (const section of new Set(boxes.map((box) => box.section))) {
      const stray = section.boxes.find((box) => tasksIn(box).length === 0 && statusOfBox(box).state === 'open');
      if (stray) warn(`${outline.file.locate(stray.start)}: this box has no id like T001, so it is not a task.`);
    }
    const earlier = new Set<string>();
    let run: { index: number; phase: Section | undefined; isParallel: boolean } | undefined;

    return boxes.map((box): Draft => {
      const draft = readBox(outline, box);
      const [prefix = '', id = ''] = ID.exec(draft.title) ?? [];
      const text = draft.title.slice(prefix.length);
      const tags = TAGS.exec(text)?.[0] ?? '';
      const isParallel = /\[P\]/i.test(tags);
      const phase = phaseOf(box.section);
      if (!run?.isParallel || !isParallel || run.phase !== phase)
        run = { index: (run?.index ?? -1) + 1, phase, isParallel };
      const dependsOn = namedDependencies(draft.identity).filter((other) => earlier.has(other));
      earlier.add(id);
      return Object.assign(draft, {
        id,
        title: (tags.replace(/[*`]*\[P\][*`]*\s*/i, '') + text.slice(tags.length)).trim() || id,
        context: contextOf(box.section),
        dependsOn,
        stage: { index: run.index, name: plainHeading(phase?.heading ?? '') || 'Tasks' },
      });
    });
  },
};

const hasId = (box: Box) => ID.test(box.text);

const boxesOf = ({ sections }: Outline) =>
  sections.flatMap((section) => section.boxes).sort((one, other) => one.start - other.start);

/** A box without an id may group some that have one. */
function tasksIn(box: Box): Box[] {
  if (hasId(box)) return [box];
  let end = 0;
  return box.nested.filter((inner) => {
    if (!hasId(inner) || inner.start < end) return false;
    end = inner.end;
    return true;
  });
}

function phaseOf(section: Section): Section | undefined {
  const lineage = lineageOf(section);
  return (
    lineage.find(({ heading }) => /^phase\b/i.test(plainHeading(heading))) ?? lineage.find(({ level }) => level <= 2)
  );
}

/** "(depends on T012, T013)" */
const namedDependencies = (text: string): string[] =>
  /depends on:? ((?:T\d+[a-z]?|[ ,&]|and)+)/i.exec(text)?.[1]?.match(/T\d+[a-z]?/g) ?? [];

async function documentsBeside(path: string, files: BacklogFiles): Promise<string> {
  const folder = posix.dirname(path);
  const names = (await files.list(folder)) ?? [];
  const found = DOCUMENTS.filter((name) => names.includes(name)).map((name) => posix.join(folder, name));
  return found.length > 0 ? `Read this feature's design first: ${found.join(', ')}.` : '';
}
