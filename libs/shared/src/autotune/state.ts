import { z } from 'zod';
import { EFFORTS, type RunSettings } from '../settings/schema.ts';

const effort = z.enum(EFFORTS);

const configSchema = z.object({
  mode: z.enum(['recommend', 'apply']),
  k: z.number(),
  failWindow: z.number(),
  failMinSample: z.number(),
  failThreshold: z.number(),
  cooldown: z.number(),
  /** The effort that sluice.yaml gives each role. */
  baselines: z.record(z.string(), effort),
});
export type AutotuneConfig = z.infer<typeof configSchema>;

/** A role's latest runs with its latest agent, oldest first. */
const laneStatsSchema = z.object({
  agent: z.string(),
  runs: z.array(z.object({ ms: z.number(), failed: z.boolean() })),
});
export type LaneStats = z.infer<typeof laneStatsSchema>;

const recommendationSchema = z.object({
  role: z.string(),
  agent: z.string(),
  direction: z.enum(['accelerate', 'strengthen']),
});
export type Recommendation = z.infer<typeof recommendationSchema>;

const moveSchema = recommendationSchema.extend({ from: effort, to: effort });
export type Move = z.infer<typeof moveSchema>;

export const autotuneStateSchema = z.object({
  config: configSchema,
  /** By role. */
  stats: z.record(z.string(), laneStatsSchema),
  /** By role: cycles until it may move again. */
  cooldowns: z.record(z.string(), z.number()),
  /** By role and then agent. */
  efforts: z.record(z.string(), z.record(z.string(), effort)),
  recommendations: z.array(recommendationSchema),
  /** The latest moves, oldest first. */
  moves: z.array(moveSchema),
});
export type AutotuneState = z.infer<typeof autotuneStateSchema>;

export function autotuneConfig(settings: RunSettings): AutotuneConfig | undefined {
  if (settings.lane_autotune === 'off') return undefined;
  return {
    mode: settings.lane_autotune,
    k: settings.lane_autotune_k,
    failWindow: settings.lane_autotune_fail_window,
    failMinSample: settings.lane_autotune_fail_min_sample,
    failThreshold: settings.lane_autotune_fail_threshold,
    cooldown: settings.lane_autotune_cooldown,
    baselines: Object.fromEntries(
      Object.entries(settings.roles).flatMap(([name, role]) => (role.effort ? [[name, role.effort]] : [])),
    ),
  };
}

/** A run starts from the baselines. */
export const startAutotune = (config: AutotuneConfig | undefined): AutotuneState | undefined =>
  config && { config, stats: {}, cooldowns: {}, efforts: {}, recommendations: [], moves: [] };
