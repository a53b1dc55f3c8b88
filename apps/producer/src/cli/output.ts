import { printable } from '#shared/text';
import type { Options } from '../context.ts';

/** What a command was asked for: one JSON document with --json, and otherwise text. */
export function answer(options: Options, json: unknown, text: () => string): void {
  process.stdout.write(options.json ? `${jsonText(json)}\n` : `${text().trimEnd()}\n`);
}

/** JSON escapes most control codes itself, but not the C1 range, which some terminals obey. */
export const jsonText = (value: unknown): string =>
  JSON.stringify(value, undefined, 2).replace(/[\u007f-\u009f]/g, (code) => `\\u00${code.charCodeAt(0).toString(16)}`);

let diversion: ((line: string) => void) | undefined;

/** Progress and asides go to stderr. */
export function say(line: string): void {
  if (diversion) diversion(printable(line));
  else process.stderr.write(`${printable(line)}\n`);
}

/** While a live view is on the screen, it has to place every line. */
export function divertSayings(to: (line: string) => void): Disposable {
  diversion = to;
  return { [Symbol.dispose]: () => void (diversion = undefined) };
}

/** Writes a piece of a long answer, at its reader's pace. False once the reader has gone. */
export const pour = (text: string): Promise<boolean> =>
  new Promise((resolve) => process.stdout.write(text, (error) => resolve(!error)));
