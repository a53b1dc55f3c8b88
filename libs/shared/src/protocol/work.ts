import { z } from 'zod';
import { evidenceSchema } from './evidence.ts';

export const commitId = z.string().regex(/^[0-9a-f]{40,64}$/);

/** One commit on `base`, with the whole difference that an agent made. */
export const workSchema = z.object({ base: commitId, commit: commitId });
export type Work = z.infer<typeof workSchema>;

/** Work that passed the gate. */
export const gatedSchema = z.object({
  work: workSchema,
  /** The user's uncommitted files, as the commit that `work` builds on. */
  taken: workSchema.optional(),
  /** The repair rounds that it used. */
  round: z.number(),
  /** A digest of each validation command that its tree passed. */
  passed: z.array(z.string()),
  evidence: evidenceSchema,
});
export type Gated = z.infer<typeof gatedSchema>;

/** Where a cycle picks up from an earlier one. */
export const resumeSchema = z.object({
  /** An attempt that was cut short. A worker first looks in its own clone for what that attempt saved. */
  token: z.string().optional(),
  work: workSchema.optional(),
  round: z.number(),
  /** What is wrong with the work, if it comes back for repair. */
  feedback: z.string().optional(),
});
export type Resume = z.infer<typeof resumeSchema>;

export const reasonSchema = z.enum([
  'no-change',
  'review',
  'validation',
  'scope',
  'privacy',
  'conflict',
  'agent-error',
  'timeout',
  'needs-selection',
  'recovery',
]);
export type Reason = z.infer<typeof reasonSchema>;

export const candidateSchema = z.object({
  number: z.number(),
  agent: z.string(),
  work: workSchema.optional(),
  evidence: evidenceSchema.optional(),
  /** Only a candidate that passed the gate can be picked. */
  gated: gatedSchema.optional(),
  problem: z.string().optional(),
});
export type CandidateResult = z.infer<typeof candidateSchema>;

/** Why a cycle ended without landing. `work` is absent if there is none, or if it may not leave the worker. */
export const blockerSchema = z.object({
  reason: reasonSchema,
  detail: z.string(),
  work: workSchema.optional(),
  evidence: evidenceSchema.optional(),
  candidates: z.array(candidateSchema).optional(),
});
export type Blocker = z.infer<typeof blockerSchema>;
