import { statfsSync } from 'node:fs';
import { z } from 'zod';
import { UserError } from '#shared/errors';
import type { AgentPause } from '#shared/protocol/presence';
import { PROTOCOL_VERSION, type RunSpec, runSpecSchema } from '#shared/protocol/run-spec';
import type { Store } from '#shared/redis/store';
import { refuseOpenRedis } from '#shared/redis/trust';
import { hire, probeAgents } from '../lanes/hire.ts';
import { Roster } from '../lanes/roster.ts';
import { type Site, type Workshop, openWorkshop } from '../site.ts';

/** This worker can never serve the run, so waiting would not help. */
export class Refusal extends UserError {}

/** A worker that is fit to serve one run. */
export interface Service {
  workshop: Workshop;
  roster: Roster;
  warnings: string[];
}

export async function readSpec({ redis, keys }: Store): Promise<RunSpec | undefined> {
  const text = await redis.client.hget(keys.live, 'spec');
  if (text === null) return undefined;
  const json: unknown = JSON.parse(text);
  const { protocol } = z.object({ protocol: z.unknown() }).parse(json);
  const spec = runSpecSchema.safeParse(json);
  if (spec.success) return spec.data;
  const difference =
    protocol === PROTOCOL_VERSION
      ? `it has settings that this version cannot read (${spec.error.issues[0]?.message})`
      : `it speaks protocol ${JSON.stringify(protocol)}, and this worker speaks ${PROTOCOL_VERSION}`;
  throw new Refusal(
    `The run was started by another version of Sluice: ${difference}. Install the same version on both.`,
  );
}

/** Checks the agents' logins, the spend guards and the sandbox. */
export async function prepareService(
  site: Site,
  store: Store,
  spec: RunSpec,
  pauses: () => AgentPause[],
): Promise<Service> {
  refuseOpenRedis(store.redis, spec.settings);
  const [probed, workshop] = await Promise.all([
    probeAgents(spec.settings, site.checkout.root),
    openWorkshop(site, spec),
  ]);
  const { hired, warnings } = hire(spec.settings, probed);
  const stuck = await site.slots.rescueAbandoned();
  warnings.push(
    ...stuck.map((tree) => `${tree} holds work that could not be saved. Take what you need, then delete it.`),
  );
  return { workshop, roster: new Roster(spec.settings, hired, pauses), warnings };
}

export function lowDisk(folder: string, leastMb: number): string | undefined {
  const { bavail, bsize } = statfsSync(folder);
  const freeMb = Math.floor((bavail * bsize) / 2 ** 20);
  if (freeMb >= leastMb) return undefined;
  return `${folder} has ${freeMb} MB free, and min_free_disk_mb is ${leastMb}. Free some space; \`sluice clean\` may help.`;
}
