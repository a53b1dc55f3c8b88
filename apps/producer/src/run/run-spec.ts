import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { UserError, messageOf } from '#shared/errors';
import { firstCommitOf } from '#shared/git/checkout';
import type { Limits } from '#shared/ledger/state';
import { PROTOCOL_VERSION, type RunSpec } from '#shared/protocol/run-spec';
import { type RunSettings, type Settings, runSettingsSchema } from '#shared/settings/schema';
import type { UserRepository } from '../branch/user-repository.ts';

const ANCESTORS_LISTED = 1000;
const ATTEMPTS_PER_COMPLETION = 3;

export async function makeRunSpec(
  { checkout, clone, author }: UserRepository,
  settings: Settings,
  run: Pick<RunSpec, 'runId' | 'base' | 'backlogPaths' | 'deadline'>,
): Promise<RunSpec> {
  const [prompts, ancestors, first] = await Promise.all([
    readPrompts(checkout.root, settings),
    checkout.git.text(['rev-list', `--max-count=${ANCESTORS_LISTED}`, checkout.head]),
    firstCommitOf(checkout),
  ]);
  return {
    ...run,
    protocol: PROTOCOL_VERSION,
    id: randomUUID(),
    // The path of the backlog belongs to this machine, and no worker reads it.
    settings: runSettingsSchema.strip().parse({ ...settings, tasks: undefined }),
    prompts,
    lineage: [...ancestors.split('\n'), first],
    cloneId: clone.id,
    author,
  };
}

/** The text of each role's `prompt` file, from the user's checkout. */
export async function readPrompts(root: string, settings: RunSettings): Promise<Record<string, string>> {
  const prompts: Record<string, string> = {};
  for (const [role, { prompt }] of Object.entries(settings.roles)) {
    if (prompt === undefined) continue;
    const bytes = await readFile(resolve(root, prompt)).catch((error: unknown) => {
      throw new UserError(
        `roles.${role}.prompt names ${prompt}, which cannot be read (${messageOf(error)}). Fix the path in sluice.yaml.`,
      );
    });
    prompts[role] = new TextDecoder().decode(bytes);
  }
  return prompts;
}

export function limitsOf(settings: RunSettings): Limits {
  const bounds = [settings.max_iterations, settings.target_completed_count ?? 0].filter((bound) => bound > 0);
  return {
    completions: bounds.length > 0 ? Math.min(...bounds) : 0,
    attempts: settings.max_attempts ?? ATTEMPTS_PER_COMPLETION * settings.max_iterations,
    blockers: settings.max_consecutive_blockers,
    repairs: settings.repairs,
    wallClockSeconds: settings.max_wall_clock_seconds,
    costUsd: settings.max_cost_usd,
    tokens: settings.max_tokens,
    permits: settings.parallelism_kill ? 1 : settings.global_concurrency,
    serial: settings.parallelism_kill || settings.order === 'strict',
  };
}
