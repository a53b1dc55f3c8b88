import type { Shape } from './shape.ts';

const BOOLEANS = new Map([
  ...['true', 'yes', 'on', '1'].map((word) => [word, true] as const),
  ...['false', 'no', 'off', '0'].map((word) => [word, false] as const),
]);

const NUMBER = /^[+-]?(\d+(_\d+)*(\.\d*)?|\.\d+)(e[+-]?\d+)?$/;

/** Gives text the type that its place in the schema calls for. What does not fit is left for the schema to refuse. */
export function coerce(shape: Shape, value: unknown): unknown {
  if (typeof value === 'string') return coerceText(shape, value);
  if (shape.kind === 'list' && Array.isArray(value)) {
    // In a list, a bare `true` is the program of that name, and a dash with nothing after it is a blank row.
    const items = value.filter((item) => item !== null);
    return items.map((item) => coerce(shape.item, typeof item === 'boolean' ? String(item) : item));
  }
  if (!isMapping(value)) return value;
  const entries = Object.entries(value);
  if (shape.kind === 'map') return Object.fromEntries(entries.map(([key, each]) => [key, coerce(shape.value, each)]));
  if (shape.kind !== 'fields') return value;
  return Object.fromEntries(
    entries.map(([key, each]) => {
      const field = shape.fields.get(key);
      // A key with no value is not set.
      return [key, field ? coerce(field, each ?? undefined) : each];
    }),
  );
}

function coerceText(shape: Shape, text: string): unknown {
  const word = text.trim().toLowerCase();
  if (shape.kind === 'boolean') return BOOLEANS.get(word) ?? text;
  if (shape.kind === 'number') return NUMBER.test(word) ? Number(word.replaceAll('_', '')) : word;
  if (shape.kind === 'choice') return shape.choices.find((choice) => choice.toLowerCase() === word) ?? text;
  return text;
}

/** Reads the one-line forms that flags and environment variables have for lists and maps. */
export function unfold(shape: Shape, value: unknown): unknown {
  if (shape.kind === 'list' && Array.isArray(value)) {
    return value.map((item) => (shape.item.kind === 'list' && typeof item === 'string' ? item.split(',') : item));
  }
  if (typeof value !== 'string' || !['list', 'map', 'fields'].includes(shape.kind)) return value;
  // A shell test or a glob can start with a bracket too, so only what parses is JSON.
  const json = /^\s*[[{]/.test(value) ? parseJson(value) : undefined;
  if (json !== undefined) return json;
  if (shape.kind === 'list') return unfold(shape, [value]);
  const pairs = value.split(',').map((pair) => pair.split('=').map((part) => part.trim()));
  return pairs.every((pair) => pair.length === 2) ? Object.fromEntries(pairs) : value;
}

export const isMapping = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
