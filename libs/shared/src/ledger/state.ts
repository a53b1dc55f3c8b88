import { z } from 'zod';
import { autotuneStateSchema } from '../autotune/state.ts';
import { laneSchema } from '../protocol/events.ts';
import { evidenceSchema } from '../protocol/evidence.ts';
import { taskCardSchema } from '../protocol/jobs.ts';
import { spendSchema } from '../protocol/usage.ts';
import { candidateSchema, gatedSchema, reasonSchema, resumeSchema, workSchema } from '../protocol/work.ts';

/** The stored form of the schemas below. A change that older data cannot be read as needs a migration. */
export const LEDGER_FORMAT = 1;

const statusSchema = z.discriminatedUnion('state', [
  /** With `gated`, it needs no agent: it only has to land. */
  z.object({ state: z.literal('ready'), gated: gatedSchema.optional() }),
  z.object({ state: z.literal('cycling'), token: z.string(), worker: z.string().optional() }),
  z.object({ state: z.literal('gated'), token: z.string(), gated: gatedSchema }),
  /** Sent back by a landing. It keeps its claim while it waits for a slot. */
  z.object({ state: z.literal('returned') }),
  z.object({ state: z.literal('completed'), commit: z.string() }),
  z.object({
    state: z.literal('deferred'),
    token: z.string().optional(),
    reason: reasonSchema,
    detail: z.string(),
    candidates: z.array(candidateSchema).optional(),
  }),
  z.object({ state: z.literal('skipped'), done: z.boolean() }),
]);
export type TaskStatus = z.infer<typeof statusSchema>;

/** A task that some run or command has touched. */
export const taskRecordSchema = z.object({
  task: taskCardSchema,
  /** The run that `status`, `deaths` and `lanes` belong to. */
  runId: z.string(),
  status: statusSchema,
  deaths: z.number(),
  lanes: z.array(laneSchema),
  resume: resumeSchema.optional(),
  note: z.string().optional(),
  /** How its last deferral read. */
  history: z.string().optional(),
  work: workSchema.optional(),
  evidence: evidenceSchema.optional(),
});
export type TaskRecord = z.infer<typeof taskRecordSchema>;

/** Zero is unlimited, except for `repairs`. */
const limitsSchema = z.object({
  completions: z.number(),
  attempts: z.number(),
  blockers: z.number(),
  repairs: z.number(),
  wallClockSeconds: z.number(),
  costUsd: z.number(),
  tokens: z.number(),
  permits: z.number(),
  serial: z.boolean(),
});
export type Limits = z.infer<typeof limitsSchema>;

const endingSchema = z.object({
  decision: z.enum(['limit-reached', 'drained', 'partial', 'blocked', 'stopped']),
  reason: z.string(),
  wallClockExceeded: z.boolean().optional(),
});
export type Ending = z.infer<typeof endingSchema>;

export const runSchema = z.object({
  id: z.string(),
  branch: z.string(),
  backlog: z.string(),
  startedAt: z.number(),
  limits: limitsSchema,
  completed: z.number(),
  deferred: z.number(),
  attempts: z.number(),
  /** Since the last completion. */
  blockers: z.number(),
  spend: spendSchema,
  mode: z.enum(['open', 'paused', 'stopping']),
  base: z.enum(['unchecked', 'green', 'red']),
  /** The one land or check job. */
  landing: z.object({ token: z.string(), worker: z.string().optional() }).optional(),
  /** Once it is set, nothing completes. Cycles may still be saving their work. */
  ending: endingSchema.optional(),
  endedAt: z.number().optional(),
  warnings: z.array(z.string()),
  autotune: autotuneStateSchema.optional(),
});
export type Run = z.infer<typeof runSchema>;

export interface Ledger {
  run: Run | undefined;
  tasks: Map<string, TaskRecord>;
  /** The tasks that hold a claim. Events read this and never the whole of `tasks`. */
  inFlight: Map<string, TaskRecord>;
}

/** What an event changes. */
export interface Change {
  run?: Run;
  tasks?: TaskRecord[];
}

export const emptyLedger = (): Ledger => ({ run: undefined, tasks: new Map(), inFlight: new Map() });

export function applyChange(ledger: Ledger, change: Change): void {
  ledger.run = change.run ?? ledger.run;
  for (const record of change.tasks ?? []) {
    ledger.tasks.set(record.task.id, record);
    if (isInFlight(record)) ledger.inFlight.set(record.task.id, record);
    else ledger.inFlight.delete(record.task.id);
  }
}

export const isInFlight = ({ status }: TaskRecord): boolean =>
  status.state === 'cycling' || status.state === 'gated' || status.state === 'returned';

/** A job that is on a queue or with a worker. */
export interface OpenJob {
  token: string;
  /** Absent for the land or check job. */
  taskId?: string;
  worker?: string;
}

export function openJobs(ledger: Ledger): OpenJob[] {
  const jobs: OpenJob[] = ledger.run?.landing ? [ledger.run.landing] : [];
  for (const { task, status } of ledger.inFlight.values()) {
    if (status.state === 'cycling') jobs.push({ token: status.token, taskId: task.id, worker: status.worker });
  }
  return jobs;
}
