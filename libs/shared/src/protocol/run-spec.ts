import { z } from 'zod';
import { runSettingsSchema } from '../settings/schema.ts';
import { commitId } from './work.ts';

/** Raised whenever a producer and a worker of different releases would misread each other. */
export const PROTOCOL_VERSION = 1;

/** All that a worker needs to serve a run. It is read from the user's checkout when the run starts. */
export const runSpecSchema = z.object({
  protocol: z.literal(PROTOCOL_VERSION),
  /** New each time that a producer starts or resumes the run. */
  id: z.string(),
  runId: z.string(),
  settings: runSettingsSchema,
  /** The text of each role's `prompt` file. */
  prompts: z.record(z.string(), z.string()),
  backlogPaths: z.array(z.string()),
  base: commitId,
  /** Recent ancestors of the base, then the first commit. A clone of the same repository has one of them. */
  lineage: z.array(commitId),
  cloneId: z.string(),
  author: z.string(),
  /** When the wall-clock guard trips, on Redis's clock. */
  deadline: z.number().optional(),
});
export type RunSpec = z.infer<typeof runSpecSchema>;
