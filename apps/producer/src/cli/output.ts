import { printable } from '#shared/text';
import type { Options } from '../context.ts';

/** What a command was asked for: one JSON document with --json, and otherwise text. */
export function answer(options: Options, json: unknown, text: () => string): void {
  process.stdout.write(options.json ? `${jsonText(json)}\n` : `${text().trimEnd()}\n`);
}

/** JSON escapes most control codes itself, but not the C1 range, which some terminals obey. */
export const jsonText = (value: unknown): string =>
  JSON.stringify(value, undefined, 2).replace(/[\u007f-\u009f]/g, (code) => `\\u00${code.charCodeAt(0).toString(16)}`);

/** Progress and asides go to stderr. */
export function say(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}
