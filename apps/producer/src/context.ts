import { type Checkout, authorOf, openCheckout } from '#shared/git/checkout';
import { openClone } from '#shared/git/create-clone';
import { Git } from '#shared/git/git';
import { hideFromChildren } from '#shared/privacy/child-environment';
import { type Project, locateProject } from '#shared/project';
import { keysOf } from '#shared/redis/keys';
import type { Store } from '#shared/redis/store';
import type { Settings } from '#shared/settings/schema';
import { UserRepository } from './branch/user-repository.ts';
import { requireGit } from './git-version.ts';
import { loadSettings } from './settings/load.ts';
import { settingFlags } from './settings/options.ts';

export type Options = Record<string, unknown>;

/** Where a command stands: the user's checkout and the settings. Reading it writes nothing. */
export interface Context {
  checkout: Checkout;
  settings: Settings;
  project: Project;
  warnings: string[];
}

export async function readContext(options: Options): Promise<Context> {
  try {
    return await contextIn(await openCheckout(process.cwd()), options);
  } catch (error) {
    // A very old git fails here, in ways that do not name the cause.
    await requireGit();
    throw error;
  }
}

export async function contextIn(found: Checkout, options: Options): Promise<Context> {
  const { settings, warnings } = await loadSettings({
    root: found.root,
    flags: settingFlags(options),
    env: process.env,
    cwd: process.cwd(),
  });
  hideFromChildren(settings.redis_url);
  // A Git keeps the environment that it was made with, and sluice.yaml may have named a password since.
  const checkout = { ...found, git: new Git({ cwd: found.root }) };
  return { checkout, settings, warnings, project: await locateProject(checkout, settings) };
}

export async function openStore({ settings, project }: Context): Promise<Store & AsyncDisposable> {
  const { openRedis } = await import('#shared/redis/connect');
  const redis = await openRedis({ url: settings.redis_url, folder: project.redis });
  return { redis, keys: keysOf(project.name), [Symbol.asyncDispose]: () => redis.close() };
}

/** Whatever merges comes through here, so git's version is asked for beside the slower work. */
export async function openRepository({ checkout, project }: Context): Promise<UserRepository> {
  const [clone, author] = await Promise.all([openClone(project.clone, checkout), authorOf(checkout), requireGit()]);
  return new UserRepository(checkout, clone, author);
}
