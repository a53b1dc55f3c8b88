// secretlint knows a private key only when it is whole and bare. Output often shows one cut short, numbered or quoted.
import type { Finding } from './finder.ts';
import { asksToBeReplaced } from './secret-values.ts';

/** What may stand between two lines of a key: PEM headers, line numbers, quotes. */
const GAP = 200;
const HEADER = /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
const NEXT_LINE = new RegExp(`(?:(?!-----END)[^]){0,${GAP}}?[A-Za-z0-9+/]{60}[A-Za-z0-9+/=]*`, 'y');
const FOOTER = new RegExp(`[^]{0,${GAP}}?-----END [A-Z0-9 ]{0,31}-----`, 'y');

export const findPrivateKeys = (text: string): Finding[] =>
  keysIn(text)
    .filter(({ start, end, hasBody }) => hasBody && !asksToBeReplaced(text.slice(start, Math.min(end, start + 100))))
    .map(({ start, end }) => ({ rule: 'private key', start, end }));

/** Where a key begins that may go on past the end of the text. */
export const startOfOpenKey = (text: string): number | undefined =>
  keysIn(text).find(({ end, hasFooter }) => !hasFooter && text.length - end <= GAP)?.start;

function keysIn(text: string) {
  const keys: { start: number; end: number; hasBody: boolean; hasFooter: boolean }[] = [];
  const after = (pattern: RegExp, from: number) => {
    pattern.lastIndex = from;
    return pattern.test(text) ? pattern.lastIndex : undefined;
  };
  for (const { 0: header, index: start } of text.matchAll(HEADER)) {
    if (start < (keys.at(-1)?.end ?? 0)) continue;
    let end = start + header.length;
    for (let next = after(NEXT_LINE, end); next; next = after(NEXT_LINE, end)) end = next;
    const footer = after(FOOTER, end);
    keys.push({ start, end: footer ?? end, hasBody: end > start + header.length, hasFooter: footer !== undefined });
  }
  return keys;
}
