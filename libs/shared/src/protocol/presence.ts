import { z } from 'zod';
import { processIdSchema } from '../locks.ts';

/** What one part of a job is doing right now. Times are on Redis's clock. */
export const activitySchema = z.object({
  taskId: z.string().optional(),
  /** "setup", "validating", a role's name, or what it waits for. */
  phase: z.string(),
  agent: z.string().optional(),
  candidate: z.number().optional(),
  /** Whether a process is running, as opposed to a wait. */
  running: z.boolean(),
  since: z.number(),
  lastOutputAt: z.number(),
  lastLine: z.string().optional(),
});
export type Activity = z.infer<typeof activitySchema>;

/** What a worker says about itself with each heartbeat. */
export const presenceSchema = z.object({
  id: z.string(),
  name: z.string(),
  process: processIdSchema,
  semaphoreOwner: z.string(),
  runId: z.string().optional(),
  /** The cycles that it can run for that run; 0 while it has a problem. */
  capacity: z.number(),
  agents: z.array(z.object({ name: z.string(), account: z.string() })),
  problem: z.string().optional(),
  /** It did serve this run, and cannot go on. */
  halted: z.boolean(),
  activities: z.array(activitySchema),
});
export type Presence = z.infer<typeof presenceSchema>;

/** An agent that no worker with this account may use: until a time, or for the rest of the run. */
export const agentPauseSchema = z.object({
  agent: z.string(),
  account: z.string(),
  until: z.number().optional(),
  detail: z.string(),
});
export type AgentPause = z.infer<typeof agentPauseSchema>;
