import { createHash } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';

/** Text from a task or an agent, with nothing left in it that a terminal would obey. */
export const printable = (text: string): string =>
  stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '');

export const oneLine = (text: string): string => printable(text).replace(/\s+/g, ' ').trim();

export const head = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

export const tail = (text: string, length: number): string =>
  text.length > length ? `…${text.slice(1 - length)}` : text;

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** "a, b, c and 4 more" */
export function someOf(items: readonly string[], most = 3, total = items.length): string {
  const shown = items.slice(0, most).join(', ');
  return total > most ? `${shown} and ${total - most} more` : shown;
}

export const digestOf = (...parts: string[]): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 20);

/** A word that a POSIX shell reads back unchanged. */
export const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
