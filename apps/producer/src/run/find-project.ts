import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { z } from 'zod';
import { UserError } from '#shared/errors';
import { LIVE_PROJECTS, keysOf } from '#shared/redis/keys';
import type { Store } from '#shared/redis/store';
import type { Context } from '../context.ts';

const LOOK_AGAIN_MS = 1000;
const lineageSchema = z.object({ lineage: z.array(z.string().regex(/^\w+$/)) });

/**
 * The namespace that a worker serves. By default that is named after the first commit, which a shallow clone lacks:
 * so a worker also takes a live run that has a commit in common with it. If the only live runs are of other
 * repositories, the worker was most likely started in the wrong clone.
 */
export async function findProjectToServe(context: Context, store: Store, log: Logger): Promise<string> {
  const { settings, project, checkout } = context;
  if (settings.project !== undefined || store.redis.embedded) return project.name;
  for (let looks = 0; ; looks++) {
    const live = await liveRuns(store);
    if (live.has(project.name)) return project.name;
    for (const [name, lineage] of live) {
      const answers = await checkout.git.text(['cat-file', '--batch-check=%(objectname)'], {
        input: lineage.join('\n'),
      });
      if (lineage.at(-1)?.startsWith(name) && /^\w+$/m.test(answers)) return name;
    }
    if (looks === 0 && live.size > 0) {
      const cause = `${checkout.root} is a clone of a different repository or project than the live runs on ${store.redis.label} (${[...live.keys()].join(', ')})`;
      throw new UserError(
        `${cause}. Start the worker in a clone of that repository, or wait for this one's runs with --project ${project.name}.`,
      );
    }
    if (!checkout.shallow) return project.name;
    if (looks === 0) log.info('This clone is shallow, so it serves the first run that shares a commit with it.');
    await sleep(LOOK_AGAIN_MS);
  }
}

async function liveRuns({ redis }: Store): Promise<Map<string, string[]>> {
  const runs = new Map<string, string[]>();
  for (const name of await redis.client.smembers(LIVE_PROJECTS)) {
    const keys = keysOf(name);
    const [spec, hasProducer] = await Promise.all([
      redis.client.hget(keys.live, 'spec'),
      redis.client.exists(keys.producer),
    ]);
    if (spec && hasProducer) runs.set(name, lineageSchema.safeParse(JSON.parse(spec)).data?.lineage ?? []);
  }
  return runs;
}
