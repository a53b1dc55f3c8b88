import { z } from 'zod';

/** A task as a run sees it, before the ledger has its say. */
export const outlineTaskSchema = z.object({
  id: z.string(),
  title: z.string(),
  digest: z.string(),
  state: z.enum(['open', 'done', 'held']),
  /** Why it is held. */
  why: z.string().optional(),
  dependsOn: z.array(z.string()),
  stage: z.object({ index: z.number(), name: z.string() }).optional(),
  priority: z.number().optional(),
  claim: z.array(z.string()),
  /** The task with which it runs `together`, and whose fate it shares. */
  partOf: z.string().optional(),
});
export type OutlineTask = z.infer<typeof outlineTaskSchema>;

export const backlogPlaceSchema = z.object({ source: z.string(), tag: z.string().optional() });
export type BacklogPlace = z.infer<typeof backlogPlaceSchema>;

/** The backlog without its prose. It is stored with the run, so that `status` can report from anywhere. */
export const outlineSchema = z.object({ backlog: backlogPlaceSchema, tasks: z.array(outlineTaskSchema) });
export type Outline = z.infer<typeof outlineSchema>;
