import { z } from 'zod';
import type { SourceText, Splice } from '../source-text.ts';

export type Fields = Record<string, unknown>;

/** Parsed YAML or JSON that remembers where the items of its lists stand. */
export interface DataFile {
  file: SourceText;
  value: unknown;
  /** One per item of the list at this path of keys. */
  placesAt(path: string[]): Place[];
}

export interface Place {
  offset: number;
  /** Sets one key of the mapping that stands here, adding it if need be. */
  set(key: string, value: string | boolean): Splice;
}

export interface Item<Parsed> {
  fields: Parsed;
  place: Place;
  location: string;
}

export const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function listAt(value: unknown, path: string[]): unknown[] | undefined {
  const found = path.reduce((parent, key) => (isFields(parent) ? parent[key] : undefined), value);
  return Array.isArray(found) ? found : undefined;
}

/** The list at a path, each item checked. Blank items are passed over. */
export function itemsAt<Parsed>(data: DataFile, path: string[], schema: z.ZodType<Parsed>): Item<Parsed>[] {
  const places = data.placesAt(path);
  return (listAt(data.value, path) ?? []).flatMap((value, index) => {
    const place = places[index];
    if (value === null) return [];
    if (!place) throw data.file.errorAt(0, `write the "${path.join('.')}" list in place, not as an alias.`);
    const location = data.file.locate(data.file.lineAt(place.offset));
    return { fields: parseFields(schema, value, data.file, place.offset), place, location };
  });
}

export function parseFields<Parsed>(
  schema: z.ZodType<Parsed>,
  value: unknown,
  file: SourceText,
  offset: number,
): Parsed {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  if (!issue?.path.length) throw file.errorAt(offset, 'a task needs keys and values, with at least a "title".');
  throw file.errorAt(offset, `"${String(issue.path[0])}" ${issue.message}.`);
}

/** An empty value means the same as a missing key. */
export const optional = <Parsed>(schema: z.ZodType<Parsed>) =>
  z.preprocess((value) => (value === null || value === '' ? undefined : value), schema.optional());

const TEXT = {
  error: ({ input }: { input: unknown }) => (input === null || input === undefined ? 'is missing' : 'must be text'),
};

export const textField = z.preprocess(
  (value) => (typeof value === 'number' ? String(value) : value),
  z.string(TEXT).trim().min(1, 'is empty'),
);

export const numberField = z.preprocess(
  (value) => (typeof value === 'string' ? Number(value) : value),
  z.number('must be a number'),
);

const PRIORITY_WORDS = ['critical', 'high', 'medium', 'low'];

/** A number, "P1", or one of the usual words, which count from 0. */
export function priorityOf(value: unknown): number | undefined {
  if (typeof value !== 'string') return typeof value === 'number' ? value : undefined;
  const word = value.trim().toLowerCase();
  if (PRIORITY_WORDS.includes(word)) return PRIORITY_WORDS.indexOf(word);
  return /^p?-?\d+(?:\.\d+)?$/.test(word) ? Number(word.replace('p', '')) : undefined;
}

export const priorityField = z.preprocess(priorityOf, z.number('must be a number, or critical, high, medium or low'));

export const booleanField = z.preprocess(
  (value) => (typeof value === 'boolean' || typeof value === 'number' ? String(value) : value),
  z.stringbool({ error: 'must be true or false' }),
);

/** People write one item without brackets. */
export const listField = z.preprocess(
  (value) => [value].flat().filter((item) => (item ?? '') !== ''),
  z.array(textField),
);
