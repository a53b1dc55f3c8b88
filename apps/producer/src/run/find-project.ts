import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { UserError } from '#shared/errors';
import { newestCommitIn } from '#shared/git/bundle';
import { LIVE_PROJECTS, keysOf } from '#shared/redis/keys';
import type { Store } from '#shared/redis/store';
import type { Context } from '../context.ts';

const LOOK_AGAIN_MS = 2000;
const lineageSchema = z.object({ lineage: z.array(z.string().regex(/^\w+$/)) });

/**
 * The namespace that a worker serves, and then each one that it moves to. By default that is named after the first
 * commit, on which a shallow clone disagrees with the others: so between runs a worker also looks for a live run that
 * has a commit in common with it. If at its start the only live runs are of other repositories, it is most likely in
 * the wrong clone.
 */
export async function* projectsToServe(context: Context, store: Store): AsyncGenerator<string> {
  const { settings, project, checkout } = context;
  if (settings.project !== undefined || store.redis.embedded) return yield project.name;

  const finder = new RunFinder(context, store);
  const { own, others } = await finder.look(project.name);
  if (own === undefined && others.length > 0) {
    const cause = `${checkout.root} is a clone of a different repository or project than the live runs on ${store.redis.label} (${others.join(', ')})`;
    throw new UserError(
      `${cause}. Start the worker in a clone of that repository, or wait for this one's runs with --project ${project.name}.`,
    );
  }
  let current = own ?? project.name;
  yield current;
  for (;;) {
    await sleep(LOOK_AGAIN_MS);
    const found = await finder.look(current).catch(() => undefined);
    if (found?.own !== undefined && found.own !== current) yield (current = found.own);
  }
}

class RunFinder {
  readonly #context: Context;
  readonly #store: Store;
  /** The ids of the specs that were found to be of other repositories. */
  readonly #strangers = new Set<string>();

  constructor(context: Context, store: Store) {
    this.#context = context;
    this.#store = store;
  }

  async look(preferred: string): Promise<{ own?: string; others: string[] }> {
    const others: string[] = [];
    if (await this.#liveSpecId(preferred)) return { own: preferred, others };
    for (const name of await this.#store.redis.client.smembers(LIVE_PROJECTS)) {
      const specId = await this.#liveSpecId(name);
      if (!specId) continue;
      if (!this.#strangers.has(specId) && (await this.#sharesHistory(name))) return { own: name, others };
      this.#strangers.add(specId);
      others.push(name);
    }
    return { others };
  }

  async #liveSpecId(name: string): Promise<string | null> {
    const { client } = this.#store.redis;
    const keys = keysOf(name);
    return (await client.exists(keys.producer)) ? client.hget(keys.live, 'id') : null;
  }

  /** A run with a name that a person chose is served only by workers that were given that name. */
  async #sharesHistory(name: string): Promise<boolean> {
    const spec = await this.#store.redis.client.hget(keysOf(name).live, 'spec');
    const lineage = lineageSchema.safeParse(JSON.parse(spec ?? '{}')).data?.lineage ?? [];
    if (!lineage.at(-1)?.startsWith(name)) return false;
    return (await newestCommitIn(this.#context.checkout.git, lineage)) !== undefined;
  }
}
