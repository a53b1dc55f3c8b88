import { existsSync } from 'node:fs';
import { z } from 'zod';
import { UserError } from '#shared/errors';
import { plural, printable } from '#shared/text';
import { removeOldLogs } from '../clean/logs.ts';
import { removeIdleSlots, removeTrash } from '../clean/slots.ts';
import type { Item, Removed } from '../clean/item.ts';
import type { Perform } from '../cli/command.ts';
import { answer } from '../cli/output.ts';
import { readContext } from '../context.ts';

const daysSchema = z.string().trim().min(1).transform(Number).pipe(z.number().min(0)).default(7);

export const clean: Perform = async (options) => {
  const days = daysSchema.safeParse(options.keepDays).data;
  if (days === undefined) throw new UserError(`--keep-days: expected 0 or more, found "${String(options.keepDays)}".`);
  const context = await readContext(options);
  const { project } = context;
  // Slots come last: saving their work takes a little space, which a full disk has only after the rest.
  const items = [...removeOldLogs(project, days), ...(await removeTrash(project))];
  if (existsSync(project.slots)) items.push(...(await removeIdleSlots(context)));

  const removed = items.filter((item) => 'bytes' in item);
  const kept = items.filter((item) => 'why' in item);
  answer(options, { freed_bytes: bytesOf(removed), removed, kept }, () => printable(cleanText(items, project.clone)));
  return 0;
};

function cleanText(items: Item[], clone: string): string {
  const removed = items.filter((item) => 'bytes' in item);
  const counts = (['slot', 'log'] as const).map((kind) =>
    plural(removed.filter((item) => item.kind === kind).length, kind),
  );
  const kept = items.filter((item) => 'why' in item);
  const logs = kept.filter(({ kind }) => kind === 'log');
  return [
    removed.length > 0 ? `Freed ${size(bytesOf(removed))}: ${counts.join(' and ')}.` : 'There was nothing to remove.',
    ...kept.filter(({ kind }) => kind === 'slot').map(({ path, why }) => `Kept ${path}: ${why}.`),
    ...[...new Set(logs.map(({ why }) => why))].map(
      (why) => `Kept ${plural(logs.filter((log) => log.why === why).length, 'log')}: ${why}.`,
    ),
    ...(existsSync(clone) ? [`Kept all saved work, in your repository's branches and in ${clone}.`] : []),
  ].join('\n');
}

const bytesOf = (items: Removed[]): number => items.reduce((sum, { bytes }) => sum + bytes, 0);

function size(bytes: number): string {
  if (bytes < 1e6) return `${Math.ceil(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}
