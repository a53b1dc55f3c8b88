import { type Fields, isFields } from './data.ts';

/** Keys and values as Markdown for a prompt: the description first, then every other key that holds something. */
export function renderFields({ description, ...others }: Fields): string {
  const parts = hasContent(description) ? [render(description)] : [];
  for (const [key, value] of Object.entries(others)) {
    if (hasContent(value)) parts.push(`### ${headingOf(key)}\n\n${render(value)}`);
  }
  return parts.join('\n\n');
}

/** Every text inside a value, each from the start of a line. */
export const textsIn = (value: unknown): string => {
  if (typeof value === 'object' && value !== null) return Object.values(value).map(textsIn).join('\n\n\n');
  return typeof value === 'string' ? value : '';
};

export const without = (fields: Fields, keys: readonly string[]): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([key]) => !keys.includes(key)));

function render(value: unknown): string {
  if (Array.isArray(value)) {
    return value
      .filter(hasContent)
      .map((item) => `- ${indented(render(item))}`)
      .join('\n');
  }
  if (!isFields(value)) return String(value).trim();
  return Object.entries(value)
    .filter(([, inner]) => hasContent(inner))
    .map(([key, inner]) => `${key}:${typeof inner === 'object' ? '\n  ' : ' '}${indented(render(inner))}`)
    .join('\n');
}

const indented = (text: string) => text.replace(/\n(?=.)/g, '\n  ');

const hasContent = (value: unknown) =>
  typeof value === 'object' ? Object.keys(value ?? {}).length > 0 : value !== undefined && value !== '';

function headingOf(key: string): string {
  const words = key.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replaceAll('_', ' ');
  return words.charAt(0).toUpperCase() + words.slice(1);
}
