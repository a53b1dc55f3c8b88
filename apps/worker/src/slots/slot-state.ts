import { readFileSync, renameSync, writeFileSync } from 'node:fs';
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

export function readSlotState(path: string): SlotState {
  return slotStateSchema.parse(JSON.parse(readFileSync(path, 'utf8')));
}

export function writeSlotState(path: string, state: SlotState): void {
  writeFileSync(`${path}.draft`, JSON.stringify(state));
  renameSync(`${path}.draft`, path);
}
