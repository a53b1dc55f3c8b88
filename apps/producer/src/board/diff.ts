import { UserError } from '#shared/errors';
import type { Clone } from '#shared/git/clone';
import type { FileChange } from '#shared/git/diff';
import type { Work } from '#shared/protocol/work';
import { head } from '#shared/text';

export interface DiffLine {
  kind: 'added' | 'removed' | 'same' | 'note';
  /** In the old file for a removed line, and otherwise in the new one. */
  number?: number;
  text: string;
}

export interface FileDiff {
  name: string;
  added: number;
  removed: number;
  lines: DiffLine[];
  linesLeftOut: number;
}

export interface Diff {
  files: FileDiff[];
  filesLeftOut: number;
}

const MOST_FILES = 300;
const MOST_LINES = 10_000;
const MOST_LINES_PER_FILE = 2000;
const LONGEST_LINE = 1000;

export async function diffOf(clone: Clone, { base, commit }: Work): Promise<Diff> {
  if ((await clone.missing([base, commit])).length > 0)
    throw new UserError('This work is not on this machine. Start the board where `sluice run` was started.');
  const changes = await clone.changes(base, commit);
  let room = MOST_LINES;
  const files = changes.slice(0, MOST_FILES).map((change) => {
    const file = fileDiffOf(change, Math.min(room, MOST_LINES_PER_FILE));
    room -= file.lines.length;
    return file;
  });
  return { files, filesLeftOut: changes.length - files.length };
}

export function fileDiffOf({ path, from, deleted, patch }: FileChange, room: number): FileDiff {
  const name = visible(`${from === undefined ? '' : `${from} → `}${path}${deleted ? ' (deleted)' : ''}`);
  const all: DiffLine[] = patch.includes('\0') ? [{ kind: 'note', text: 'Binary file' }] : linesOf(patch);
  const count = (kind: DiffLine['kind']) => all.filter((line) => line.kind === kind).length;
  const lines = all.slice(0, room).map((line) => ({ ...line, text: visible(head(line.text, LONGEST_LINE)) }));
  return { name, added: count('added'), removed: count('removed'), lines, linesLeftOut: all.length - lines.length };
}

function linesOf(patch: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let next: { old: number; new: number } | undefined;
  for (const line of patch.split(/\r?\n/)) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    const text = line.slice(1);
    if (hunk) next = { old: Number(hunk[1]), new: Number(hunk[2]) };
    else if (line.startsWith('diff --git ')) next = undefined;

    if (hunk || /^(\\|(old|new) mode )/.test(line)) lines.push({ kind: 'note', text: line });
    else if (!next) continue;
    else if (line.startsWith('+')) lines.push({ kind: 'added', number: next.new++, text });
    else if (line.startsWith('-')) lines.push({ kind: 'removed', number: next.old++, text });
    else if (line.startsWith(' ')) {
      lines.push({ kind: 'same', number: next.new++, text });
      next.old++;
    }
  }
  return lines;
}

/** Control and direction codes can make code read otherwise than it runs, so they are spelled out. */
const visible = (text: string): string =>
  text.replace(
    /(?!\t)[\p{Cc}\p{Bidi_Control}]/gu,
    (code) => `<U+${code.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}>`,
  );
