import type { Brief } from '../protocol/jobs.ts';

type Part = string | undefined | false;

export const document = (...parts: Part[]): string => `${parts.filter(Boolean).join('\n\n')}\n`;

export const section = (heading: string, body: Part): Part => body && `## ${heading}\n\n${body.trim()}`;

export const bullets = (items: readonly string[]): string => items.map((item) => `- ${item}`).join('\n');

/** A code block that nothing inside can close. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

/** The task, as every role reads it. */
export const taskSections = (task: Brief): Part[] => [
  section(`Task ${task.id}: ${task.title}`, task.body || 'The title is the whole task.'),
  section('Around it in the backlog', task.context && `This is background, not more work.\n\n${task.context}`),
  section('A note from the person who owns the backlog', task.note),
];
