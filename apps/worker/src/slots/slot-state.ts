import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';

/** Where the work in a slot is to be saved. */
const pendingSaveSchema = z.object({
  ref: z.string(),
  base: z.string(),
  title: z.string(),
  author: z.string(),
  /** Paths that are never captured. */
  leftOut: z.array(z.string()),
});
export type PendingSave = z.infer<typeof pendingSaveSchema>;

const slotStateSchema = z.object({
  /** Set from before an agent starts until its work is saved, so that it outlives the worker. */
  unsaved: pendingSaveSchema.optional(),
  /** The last `setup` that passed: its commands, a commit with the inputs that it saw, and what it made. */
  setup: z.object({ digest: z.string(), commit: z.string(), leftovers: z.array(z.string()) }).optional(),
  /** Each submodule's `.git` file as git wrote it, by path. */
  submodules: z.record(z.string(), z.string()).optional(),
});
export type SlotState = z.infer<typeof slotStateSchema>;

/** Each part is a file of its own. Making and deleting one costs far less than replacing one. */
export function readSlotState(folder: string): SlotState {
  const present = slotStateSchema.keyof().options.filter((part) => existsSync(fileOf(folder, part)));
  return slotStateSchema.parse(
    Object.fromEntries(present.map((part) => [part, JSON.parse(readFileSync(fileOf(folder, part), 'utf8'))])),
  );
}

export function writeSlotState(folder: string, news: SlotState): void {
  for (const [part, value] of Object.entries(news)) {
    const file = fileOf(folder, part);
    if (value === undefined) rmSync(file, { force: true });
    else {
      writeFileSync(`${file}.draft`, JSON.stringify(value));
      renameSync(`${file}.draft`, file);
    }
  }
}

const fileOf = (folder: string, part: string) => join(folder, `${part}.json`);
