import { escape } from 'node:querystring';

/** Where something private stands in a text. `rule` says what kind of thing it is, and never holds it. */
export interface Finding {
  rule: string;
  start: number;
  end: number;
  /** What redaction puts in its place, if not "[redacted]". */
  standIn?: string;
}

/** `path` is the file that the text is added to, if any. */
export type Finder = (text: string, path: string) => Finding[] | Promise<Finding[]>;

/** `pattern` must be global. */
export const patternFinder =
  (rule: string, pattern: RegExp) =>
  (text: string): Finding[] =>
    Array.from(text.matchAll(pattern), (match) => ({
      rule,
      start: match.index,
      end: match.index + match[0].length,
    })).filter(({ start, end }) => end > start);

/** Finds each value as it is, and as JSON or a URL would spell it. */
export function valueFinder(rule: string, values: string[]): Finder {
  // Logs are redacted a line at a time.
  const lines = values.flatMap((value) => (value.includes('\n') ? (value.match(/\S.{14,}\S/g) ?? []) : value));
  const spellings = new Set(lines.flatMap((line) => [line, JSON.stringify(line).slice(1, -1), escape(line)]));
  return (text) => {
    const findings: Finding[] = [];
    for (const value of spellings) {
      for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + 1)) {
        findings.push({ rule, start, end: start + value.length });
      }
    }
    return findings;
  };
}

export const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, String.raw`\$&`);
