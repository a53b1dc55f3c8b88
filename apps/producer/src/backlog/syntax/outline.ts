import MarkdownIt, { type Token } from 'markdown-it';
import { printable } from '#shared/text';
import { MAX_DEPTH, nestedTooDeep } from '../limits.ts';
import type { SourceText } from '../source-text.ts';
import { type Box, boxAt } from './box.ts';

/** Lines, counted from 0. `end` is the first line after. */
export interface Lines {
  start: number;
  end: number;
}

/** What stands under a heading, or under a label: a line or plain bullet that introduces a list. */
export interface Section extends Lines {
  heading: string;
  /** 0 for the file, 1 to 6 for headings, more for labels. */
  level: number;
  parent: Section | undefined;
  children: Section[];
  /** Its own boxes. Nested ones are part of their parent box. */
  boxes: Box[];
  fences: string[];
}

export interface Outline {
  file: SourceText;
  lines: string[];
  root: Section;
  /** In file order, the root first. */
  sections: Section[];
  /** Each table's rows, the header first. */
  tables: { line: number; cells: string[] }[][];
  /** Lines that look like a box, but that Markdown does not read as one. */
  strayBoxes: number[];
}

export const LABEL_LEVEL = 7;

const parser = new MarkdownIt({ html: true });
parser.core.ruler.enableOnly(['block']);
// A link definition would swallow "[x]: done".
parser.block.ruler.disable('reference');

export function parseOutline(file: SourceText): Outline {
  const lines = file.text.split('\n');
  const sections: Section[] = [];
  const tables: Outline['tables'] = [];
  const strayBoxes: number[] = [];
  const open = (parent: Section | undefined, heading: string, level: number, start: number, end: number) => {
    const section: Section = { heading, level, start, end, parent, children: [], boxes: [], fences: [] };
    parent?.children.push(section);
    sections.push(section);
    return section;
  };
  const root = open(undefined, '', 0, 0, lines.length);
  // Pasted text has no-break spaces where its author saw plain ones.
  const tokens = parser.parse(file.text.replace(/\p{Zs}/gu, ' '), {});
  let section = root;
  let box: Box | undefined;
  let quoteEnd = 0;

  for (const [index, token] of tokens.entries()) {
    if (token.type === 'inline' && /^t[hd]_open$/.test(tokens[index - 1]?.type ?? '')) {
      tables.at(-1)?.at(-1)?.cells.push(token.content);
    }
    if (!token.map) continue;
    const [start, end] = token.map;
    if (token.level > MAX_DEPTH) throw nestedTooDeep(file.locate(start));
    if (token.type === 'table_open') tables.push([]);
    if (token.type === 'tr_open') tables.at(-1)?.push({ line: start, cells: [] });
    while (start >= section.end && section.parent) section = section.parent;
    if (box && start < box.end) {
      const nested = token.type === 'list_item_open' && boxAt(lines, start, end, section);
      if (nested) box.nested.push(nested);
      continue;
    }
    if (token.type === 'blockquote_open') quoteEnd = Math.max(quoteEnd, end);
    strayBoxes.push(...strayBoxIn(token, lines, start < quoteEnd));
    if (start < quoteEnd) continue;

    if (token.type === 'heading_open' && token.level === 0) {
      const level = Number(token.tag.slice(1));
      for (; section.level >= level && section.parent; section = section.parent) section.end = start;
      section = open(section, tokens[index + 1]?.content ?? '', level, start, lines.length);
    } else if (token.type.endsWith('_list_open')) {
      const label = labelBefore(tokens, index);
      if (label) section = open(section, label.text, LABEL_LEVEL, label.line, end);
    } else if (token.type === 'list_item_open') {
      box = boxAt(lines, start, end, section);
      if (box) section.boxes.push(box);
    } else if (token.type === 'fence') {
      section.fences.push(token.content);
    }
  }
  return { file, lines, root, sections, tables, strayBoxes };
}

/** The plain bullet that holds a list, or the line before it if that is bold or ends in a colon. */
function labelBefore(tokens: Token[], list: number): { text: string; line: number } | undefined {
  const paragraph = tokens[list - 2];
  if (tokens[list - 1]?.type !== 'paragraph_close' || !paragraph?.map) return undefined;
  const [start, end] = paragraph.map;
  if (tokens[list - 4]?.type === 'list_item_open') return { text: paragraph.content, line: start };
  const text = paragraph.content.slice(paragraph.content.lastIndexOf('\n') + 1).trim();
  return /^(?:\*\*[^*]+\*\*|__[^_]+__)(?: ?\(.*\))?$|[:：][*_]*$|^acceptance criteria$/i.test(text)
    ? { text, line: end - 1 }
    : undefined;
}

function strayBoxIn(token: Token, lines: string[], isQuoted: boolean): number[] {
  const isUnclosedFence = token.type === 'fence' && !lines[(token.map?.[1] ?? 0) - 1]?.includes(token.markup);
  const isText = token.type === 'inline' || token.type === 'code_block' || isUnclosedFence;
  if (!token.map || !(isText || (token.type === 'html_block' && !token.content.includes('<!--')))) return [];
  const [start, end] = token.map;
  const looksLikeBox = isQuoted ? /^[\s>]*[-*+] \[ \]\s*\S/ : /^\s*(?:[-*+•–—]\s*|\d+[.)]\s*)?\[ ?\]\s*[^\s,]/;
  const index = lines.slice(start, end).findIndex((line) => line.includes('[') && looksLikeBox.test(printable(line)));
  return index === -1 ? [] : [start + index];
}

/** A section and those around it, the innermost first. */
export function lineageOf(section: Section): Section[] {
  return section.parent ? [section, ...lineageOf(section.parent)] : [section];
}

export const sectionsWithin = (section: Section): Section[] => [section, ...section.children.flatMap(sectionsWithin)];

export const textOf = ({ lines }: Outline, start: number, end: number): string =>
  lines
    .slice(start, end)
    .map((line) => line.trimEnd())
    .join('\n')
    .replace(/^\n+/, '')
    .trimEnd();

/** A heading without its emphasis, and without the emoji or other signs before its first word. */
export const plainHeading = (heading: string): string =>
  heading.replace(/\*\*|__/g, '').replace(/^[^\p{L}\p{N}[`]+/u, '');
