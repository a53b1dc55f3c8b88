import { z } from 'zod';

/** null means unknown, which is never the same as zero. */
export const usageSchema = z.object({ tokens: z.number().nullable(), costUsd: z.number().nullable() });
export type Usage = z.infer<typeof usageSchema>;

export const UNKNOWN_USAGE: Usage = { tokens: null, costUsd: null };

/** A sum over lanes: what is known, and how many lanes it leaves out. */
export const spendSchema = z.object({
  tokens: z.number(),
  costUsd: z.number(),
  lanesWithoutTokens: z.number(),
  lanesWithoutCost: z.number(),
});
export type Spend = z.infer<typeof spendSchema>;

export const NO_SPEND: Spend = { tokens: 0, costUsd: 0, lanesWithoutTokens: 0, lanesWithoutCost: 0 };

export const addUsage = (spend: Spend, usage: Usage, times: 1 | -1 = 1): Spend => ({
  tokens: spend.tokens + times * (usage.tokens ?? 0),
  costUsd: spend.costUsd + times * (usage.costUsd ?? 0),
  lanesWithoutTokens: spend.lanesWithoutTokens + (usage.tokens === null ? times : 0),
  lanesWithoutCost: spend.lanesWithoutCost + (usage.costUsd === null ? times : 0),
});
