import { closest, distance } from 'fastest-levenshtein';
import type { z } from 'zod';
import { head, oneLine } from '#shared/text';
import type { Shape } from './shape.ts';

export type KeyPath = readonly PropertyKey[];
export type Problem = { path: KeyPath; subject?: string; text: string };

/** Their values can hold a password or a token, in any form. */
const SECRET_SETTINGS: PropertyKey[] = ['redis_url', 'notify'];

/** Puts one of the schema's findings in the user's words. */
export function problemsOf(issue: z.core.$ZodIssue, settings: Shape): Problem[] {
  const { path } = issue;
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => ({ path: [...path, key], text: unknownKey(key, path, settings) }));
  }
  // Where a list was given and one item is wrong, that item is the problem.
  const inner = issue.code === 'invalid_union' ? issue.errors.flat().filter((each) => each.path.length > 0) : [];
  if (inner.length > 0)
    return inner.flatMap((each) => problemsOf({ ...each, path: [...path, ...each.path] }, settings));

  const isShown = issue.code !== 'invalid_key' && !SECRET_SETTINGS.includes(path[0] ?? '');
  const found = isShown ? `, found ${describeValue(issue.input)}` : '';
  return [{ path, subject: nameOf(path), text: `${expectation(issue, shapeAt(settings, path))}${found}.` }];
}

export function suggest(word: string, known: string[]): string | undefined {
  const plain = word.slice(0, 60).toLowerCase().replace(/[- ]/g, '_');
  const best = closest(plain, known);
  if (distance(plain, best) <= Math.max(2, plain.length / 3)) return best;
  return plain.length < 4 ? undefined : known.find((each) => each.includes(plain));
}

/** One line, with whatever could be a URL's password taken out. */
export const safeToShow = (text: string, length = 300): string =>
  head(oneLine(text.slice(0, 10_000)).replace(/:\/\/.*@/, '://***@'), length);

function unknownKey(key: string, path: KeyPath, settings: Shape): string {
  const parent = shapeAt(settings, path);
  const known = parent?.kind === 'fields' ? [...parent.fields.keys()] : [];
  const what = `unknown ${path.length > 0 ? `key in ${nameOf(path)}:` : 'setting'} "${safeToShow(key, 60)}".`;
  const suggestion = suggest(key, known);
  if (suggestion) return `${what} Did you mean "${suggestion}"?`;
  return path.length > 0 ? `${what} The keys are ${known.join(', ')}.` : `${what} "sluice run --help" lists them all.`;
}

function expectation(issue: z.core.$ZodIssue, shape: Shape | undefined): string {
  if (issue.code === 'invalid_key' && issue.issues[0]) return expectation(issue.issues[0], undefined);
  if (issue.message.startsWith('expected')) return issue.message;
  switch (issue.code) {
    case 'invalid_value':
      return `expected one of ${issue.values.join(', ')}`;
    case 'too_small':
      if (issue.origin === 'string') return 'expected some text';
      if (issue.origin === 'array') return `expected a list of ${issue.minimum} or more`;
      return issue.inclusive ? `expected ${issue.minimum} or more` : `expected more than ${issue.minimum}`;
    case 'too_big':
      return `expected at most ${issue.maximum}`;
    case 'invalid_type':
      if (issue.expected === 'int') return 'expected a whole number';
      return shape ? `expected ${describeShape(shape)}` : issue.message;
    default:
      return issue.message;
  }
}

function describeShape(shape: Shape): string {
  if (shape.kind === 'map' && shape.value.kind === 'number') return 'names with numbers ({a: 1}; as a flag, a=1,b=2)';
  if (shape.kind === 'map' || shape.kind === 'fields') return 'keys with values';
  return { text: 'text', choice: 'text', boolean: 'true or false', number: 'a number', list: 'a list ([a, b])' }[
    shape.kind
  ];
}

function describeValue(value: unknown): string {
  if (typeof value === 'string') return `"${safeToShow(value, 60)}"`;
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  if (value === undefined || value === null) return 'nothing';
  return Array.isArray(value) ? `a list of ${value.length}` : 'keys with values (put text that holds ": " in quotes)';
}

const nameOf = (path: KeyPath): string =>
  safeToShow(path.map((part) => (typeof part === 'number' ? `[${part}]` : `.${String(part)}`)).join('')).slice(1);

function shapeAt(shape: Shape | undefined, [first, ...rest]: KeyPath): Shape | undefined {
  if (first === undefined) return shape;
  if (shape?.kind === 'fields') return shapeAt(shape.fields.get(String(first)), rest);
  if (shape?.kind === 'map') return shapeAt(shape.value, rest);
  return shape?.kind === 'list' ? shapeAt(shape.item, rest) : undefined;
}
