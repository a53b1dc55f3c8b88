import { z } from 'zod';
import { validationSchema } from './evidence.ts';
import { taskCardSchema } from './jobs.ts';
import { usageSchema } from './usage.ts';
import { blockerSchema, commitId, gatedSchema, workSchema } from './work.ts';

/** One agent spawn. Times are on Redis's clock. */
export const laneSchema = z.object({
  id: z.string(),
  role: z.string(),
  agent: z.string(),
  worker: z.string(),
  round: z.number(),
  candidate: z.number().optional(),
  startedAt: z.number(),
  endedAt: z.number().optional(),
  end: z.enum(['finished', 'limited', 'outage', 'locked-out', 'failed', 'timeout', 'aborted']).optional(),
  verdict: z.string().optional(),
  usage: usageSchema,
});
export type Lane = z.infer<typeof laneSchema>;

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

const token = z.string();
const attempt = { token, taskId: z.string() };

const rejectionSchema = z.object({ ...attempt, reason: z.enum(['conflict', 'validation']), detail: z.string() });
export type Rejection = z.infer<typeof rejectionSchema>;

/** How a job ends. Only the holder of a live lease can post one. */
const outcomeSchemas = [
  event('gated', { ...attempt, gated: gatedSchema }),
  event('blocked', { ...attempt, blocker: blockerSchema }),
  event('interrupted', { token, taskId: z.string().optional(), saved: workSchema.optional() }),
  event('checked', { token, setupPassed: z.boolean(), validation: validationSchema }),
  event('proposed', {
    token,
    from: commitId,
    to: commitId,
    landed: z.array(z.object({ ...attempt, commit: commitId })),
    rejected: z.array(rejectionSchema),
    /** Why nothing more can land, such as a red tip. */
    obstacle: z.string().optional(),
  }),
] as const;
export type Outcome = z.infer<(typeof outcomeSchemas)[number]>;

/** Everything that goes through the Redis stream: from workers, from the lease sweep and from people. */
export const postedEventSchema = z.discriminatedUnion('type', [
  ...outcomeSchemas,
  event('started', { token, taskId: z.string().optional(), worker: z.string() }),
  event('lane', { ...attempt, lane: laneSchema }),
  event('lost', { token, taskId: z.string().optional(), died: z.boolean() }),
  event('workers-changed', {}),
  event('pause', { runId: z.string() }),
  event('resume', { runId: z.string() }),
  event('stop', { runId: z.string(), now: z.boolean() }),
  event('retry', { task: taskCardSchema, note: z.string().optional() }),
  event('skip', { task: taskCardSchema, done: z.boolean() }),
  event('pick', { ...attempt, number: z.number() }),
]);
export type PostedEvent = z.infer<typeof postedEventSchema>;

/** A run's tokens start with its id, so git alone tells which run landed a task. */
export const isTokenOf = (runId: string, token: string): boolean => token.startsWith(`${runId}-`);
