import { type Lines, lineageOf, type Outline, type Section, textOf } from './outline.ts';

/** Past this, the prompt points to the file, so that a context does not grow with the backlog. */
const LONGEST_PROSE = 16_000;

/**
 * The context for a task in any section: the headings above it, each with its prose and with its subsections that
 * hold no task. `taken` are the lines that belong to tasks, each with the section that they stand in.
 */
export function proseAround(
  outline: Outline,
  taken: (Lines & { section: Section })[],
  opening = '',
): (section: Section) => string {
  const gaps = new Map<Section, Set<Lines>>();
  for (const lines of taken) {
    let gap: Lines = lines;
    for (const section of lineageOf(lines.section)) {
      gaps.set(section, (gaps.get(section) ?? new Set<Lines>()).add(gap));
      gap = section;
    }
  }
  const contexts = new Map<Section, string>();
  return function contextOf(section: Section): string {
    let context = contexts.get(section);
    if (context === undefined) {
      const outer = section.parent ? contextOf(section.parent) : opening;
      const own = proseOf(outline, section, [...(gaps.get(section) ?? [])]);
      context = outer && own ? `${outer}\n\n${own}` : outer || own;
      contexts.set(section, context);
    }
    return context;
  };
}

function proseOf(outline: Outline, section: Section, gaps: Lines[]): string {
  const parts: string[] = [];
  let line = section.start;
  for (const { start, end } of [...gaps.sort((a, b) => a.start - b.start), { start: section.end, end: section.end }]) {
    if (start > line) parts.push(textOf(outline, line, start));
    line = Math.max(line, end);
  }
  const prose = parts.filter((part) => /[^\s*_-]/.test(part)).join('\n\n');
  if (prose.length <= LONGEST_PROSE) return prose;
  const cut = prose.lastIndexOf('\n', LONGEST_PROSE);
  return `${prose.slice(0, cut > 0 ? cut : LONGEST_PROSE)}\n\n(The rest is in ${outline.file.path}.)`;
}

export function warnOfStrayBoxes({ file, strayBoxes }: Outline, warn: (message: string) => void): void {
  const [first] = strayBoxes;
  if (first === undefined) return;
  const others = strayBoxes.length > 1 ? ` The same goes for ${strayBoxes.length - 1} more.` : '';
  warn(
    `${file.locate(first)}: Markdown does not read this as a checkbox, so it is not a task. Start it with "- [ ] ", after a blank line and outside any code fence.${others}`,
  );
}
