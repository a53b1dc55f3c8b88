import { z } from 'zod';
import { findingSchema } from './verdict.ts';

export const validationSchema = z.object({
  ran: z.boolean(),
  passed: z.boolean().nullable(),
  returncode: z.number().nullable(),
  command_count: z.number(),
  /** The command that failed. */
  command: z.string().optional(),
  /** The end of what the commands printed, redacted. */
  output: z.string().optional(),
});
export type Validation = z.infer<typeof validationSchema>;

export const NOT_VALIDATED: Validation = { ran: false, passed: null, returncode: null, command_count: 0 };

const reviewSchema = z.object({
  role: z.string(),
  agent: z.string(),
  verdict: z.string().nullable(),
  ok: z.boolean(),
  summary: z.string(),
  findings: z.array(findingSchema),
});
export type Review = z.infer<typeof reviewSchema>;

/** Why one tree may or may not land. `gate-evidence` prints it as it is. */
export const evidenceSchema = z.object({
  task_id: z.string(),
  tree: z.string(),
  ready: z.boolean(),
  conservative_gate: z.object({
    required_roles: z.array(z.string()),
    roles: z.array(reviewSchema),
    objective_ok: z.boolean().nullable(),
    precedence: z.string(),
  }),
  validation: validationSchema,
  privacy: z.object({ clean: z.boolean(), hits: z.array(z.object({ path: z.string(), rule: z.string() })).optional() }),
  scope: z.object({ clean: z.boolean(), paths: z.array(z.string()).optional() }),
  already_done: z.boolean(),
  warnings: z.array(z.string()),
});
export type Evidence = z.infer<typeof evidenceSchema>;

export const PRECEDENCE = 'self-report < validation; stale heartbeat invalidated';
