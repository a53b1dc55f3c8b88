import { head, oneLine } from '../text.ts';

/**
 * Git is the lasting record, and these trailers are its format. A task is done when some commit completes its
 * digest in an attempt that no done mark has yet retired. So a task that is open again after its mark is run again.
 */
export interface Completion {
  id: string;
  digest: string;
  attempt: string;
}

const subject = (title: string) => head(oneLine(title), 200);

export const completionTrailers = ({ id, digest, attempt }: Completion): string =>
  `Sluice-Task: ${oneLine(id)}\nSluice-Digest: ${digest}\nSluice-Attempt: ${attempt}`;

export const completionMessage = (title: string, completions: readonly Completion[]): string =>
  `${subject(title)}\n\n${completions.map(completionTrailers).join('\n')}`;

export const markTrailers = (completions: readonly Completion[]): string =>
  completions.map(({ attempt, digest }) => `Sluice-Marked: ${attempt} ${digest}`).join('\n');

/** `backlogs` says which backlogs it marks, so that the marks can be made again on another commit. */
export const marksMessage = (completions: readonly Completion[], backlogs: readonly unknown[]): string =>
  [
    'Mark finished tasks as done\n\nSluice-Commit: marks',
    ...backlogs.map((backlog) => `Sluice-Backlog: ${JSON.stringify(backlog)}`),
    markTrailers(completions),
  ].join('\n');

export const backlogsIn = (marks: string): unknown[] =>
  [...marks.matchAll(/^Sluice-Backlog: (\{.*\})$/gm)].map(([, json = '']) => JSON.parse(json) as unknown);

export const takenMessage = (title: string): string =>
  `Take uncommitted files for: ${subject(title)}\n\nSluice-Commit: taken`;

export const savedMessage = (title: string, implemented: boolean): string =>
  `${subject(title)}\n\nSluice-Commit: ${implemented ? 'saved' : 'saved unfinished'}`;

// A squash indents the messages that it gathers, so trailers count wherever they stand.
export const completionsIn = (text: string): Completion[] =>
  [...text.matchAll(/^[ \t]*Sluice-Task: (.+)\s+Sluice-Digest: (\w+)\s+Sluice-Attempt: ([\w-]+)/gm)].map(
    ([, id = '', digest = '', attempt = '']) => ({ id, digest, attempt }),
  );

/** The completions in `text` that no mark in it retires. */
export function unmarkedCompletionsIn(text: string): Completion[] {
  const marked = new Set([...text.matchAll(/^[ \t]*Sluice-Marked: ([\w-]+ \w+)/gm)].map(([, key]) => key));
  return completionsIn(text).filter(({ attempt, digest }) => !marked.has(`${attempt} ${digest}`));
}

export type CommitKind = 'task' | 'marks' | 'taken' | 'saved' | 'saved unfinished' | 'foreign';

/** What a commit is, if Sluice itself made it. */
export function kindOf(message: string): CommitKind {
  const trailers = message.slice(message.indexOf('\n\n') + 2);
  if (trailers.startsWith('Sluice-Task: ')) return 'task';
  const kinds = ['marks', 'taken', 'saved unfinished', 'saved'] as const;
  return kinds.find((kind) => trailers.startsWith(`Sluice-Commit: ${kind}`)) ?? 'foreign';
}
