import { z } from 'zod';
import { EFFORTS } from '../settings/schema.ts';
import { commitId, resumeSchema, workSchema } from './work.ts';

/** What the ledger and a landing need to know about a task. */
export const taskCardSchema = z.object({
  id: z.string(),
  title: z.string(),
  /** The task itself, then any that run `together` with it. */
  members: z.array(z.object({ id: z.string(), digest: z.string() })),
  /** The paths that keep it apart from other tasks. */
  locks: z.array(z.string()),
  /** Its own allowed commands, each as words to run without a shell. */
  validate: z.array(z.array(z.string())),
});
export type TaskCard = z.infer<typeof taskCardSchema>;

/** What agents are told about a task. */
export const briefSchema = taskCardSchema.extend({
  body: z.string(),
  context: z.string(),
  claim: z.array(z.string()),
  /** Its commands that need a shell. They go in the prompt only. */
  advice: z.array(z.string()),
  /** From `retry --note`. */
  note: z.string().optional(),
  /** How the previous attempt ended. */
  history: z.string().optional(),
});
export type Brief = z.infer<typeof briefSchema>;

export const cycleJobSchema = z.object({
  kind: z.literal('cycle'),
  token: z.string(),
  task: briefSchema,
  base: commitId,
  taken: workSchema.optional(),
  resume: resumeSchema.optional(),
  budgetUsd: z.number().optional(),
  /** Autotune's choices, by role and then agent. */
  efforts: z.record(z.string(), z.record(z.string(), z.enum(EFFORTS))).optional(),
});
export type CycleJob = z.infer<typeof cycleJobSchema>;

export const landJobSchema = z.object({
  kind: z.literal('land'),
  token: z.string(),
  tip: commitId,
  entries: z.array(
    z.object({
      task: taskCardSchema,
      token: z.string(),
      work: workSchema,
      taken: workSchema.optional(),
      passed: z.array(z.string()),
    }),
  ),
});
export type LandJob = z.infer<typeof landJobSchema>;

/** Proves `setup` and validation on the base, before any agent is paid. */
const checkJobSchema = z.object({ kind: z.literal('check'), token: z.string(), tip: commitId });
export type CheckJob = z.infer<typeof checkJobSchema>;

export const jobSchema = z.discriminatedUnion('kind', [cycleJobSchema, landJobSchema, checkJobSchema]);
export type Job = z.infer<typeof jobSchema>;
