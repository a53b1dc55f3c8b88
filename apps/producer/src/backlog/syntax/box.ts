import type { Task } from '../backlog.ts';
import { isLabelledLine } from '../labelled-lines.ts';
import type { Splice } from '../source-text.ts';
import { DONE, held, OPEN } from '../status.ts';
import type { Lines, Outline, Section } from './outline.ts';

/** A list item or heading that starts with a checkbox. */
export interface Box extends Lines {
  section: Section;
  /** What stands between the brackets, and where. */
  sign: string;
  column: number;
  /** The rest of its first line. */
  text: string;
  nested: Box[];
}

/** "[x](url)" is a link, and "[P]" or "[1]" is a tag. */
const BOX = /^(\s*(?:(?:[-*+]|\d+[.)]|#{1,6})\s+)+\[)(\s{0,2}[xX✓✔✅]?\s{0,2}|[-~/>!?])\](?!\()(?:\\?\*(?=\s))?(.*)$/s;

/** A line this long was probably wrapped, so its sentence goes on below. */
const WRAPPED_LENGTH = 60;

export function boxAt(lines: string[], start: number, end: number, section: Section): Box | undefined {
  const [, before, sign = '', text = ''] = BOX.exec(lines[start] ?? '') ?? [];
  if (before === undefined) return undefined;
  return { start, end, section, sign, column: before.length, text: text.trim(), nested: [] };
}

export function statusOfBox({ sign }: Box): Task['status'] {
  if (sign.trim() === '') return OPEN;
  return /[xX✓✔✅]/.test(sign) ? DONE : held(`its box is marked [${sign}]`);
}

export function tick({ file }: Outline, box: Box): Splice {
  const start = file.startOfLine(box.start) + box.column;
  return { file, start, end: start + box.sign.length, text: 'x' };
}

export function wordsOfBox({ lines }: Outline, box: Box): { title: string; body: string } {
  let title = box.text;
  let next = box.start + 1;
  for (; next < box.end; next++) {
    const line = lines[next]?.trim() ?? '';
    const goesOn = title === '' || (lines[next - 1]?.trimEnd().length ?? 0) >= WRAPPED_LENGTH;
    if (!goesOn || isLabelledLine(line) || /^(?:$|[-*+] |\d+[.)] |[`~]{3}|[>|#])/.test(line)) break;
    title = `${title} ${line}`.trim();
  }
  const rest = lines.slice(next, box.end).map((line) => line.trimEnd());
  const indent = rest.reduce((least, line) => (line ? Math.min(least, line.search(/\S/)) : least), Infinity);
  const body = rest.map((line) => line.slice(indent)).join('\n');
  return { title, body: body.replace(/^\n+/, '').trimEnd() };
}

/** The words of a text, whatever their layout and whichever boxes are ticked. */
export const identityOfText = (text: string): string =>
  text
    .replace(/^[ \t]*(?:[-*+]|\d+[.)])[ \t]+(?:\[[^\]\n]{0,3}\])?/gm, '')
    .replace(/\s+/g, ' ')
    .trim();
