import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { UserError, messageOf } from '#shared/errors';
import { refuseOpenRedis } from '#shared/redis/trust';
import { createSandbox, lowDisk } from '#worker';
import { type Context, openStore } from '../context.ts';
import { deliver } from '../notify/deliver.ts';
import { isProducerLive } from '../run/producer-lease.ts';
import type { Finding } from './examination.ts';

export function checkDisk({ project, settings }: Context): Finding {
  const folder = dirname(project.clone);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new UserError(`${messageOf(error)}. Set \`home\` to a folder that you can write.`);
  }
  const problem = lowDisk(folder, settings.min_free_disk_mb);
  if (problem) throw new UserError(problem);
  return { detail: `${folder} has over ${settings.min_free_disk_mb} MB free` };
}

export async function checkRedis(context: Context): Promise<Finding> {
  await using store = await openStore(context);
  const { redis } = store;
  refuseOpenRedis(redis, context.settings);
  const live = (await isProducerLive(store))
    ? ['A run is live, so a second would be refused. See `sluice status`.']
    : [];
  return { detail: redis.embedded ? 'embedded' : redis.label, warnings: [...redis.warnings, ...live] };
}

/** The value is true if commands may run. */
export async function checkSandbox({ project, checkout, settings }: Context): Promise<Finding<true>> {
  if (!settings.sandbox) {
    const warning = 'Off: agents, `setup` and validation can do all that you can. Set `sandbox: true` to confine them.';
    return { value: true, detail: '', warnings: [warning] };
  }
  await createSandbox({ home: project.home, checkout: checkout.root, settings, programs: [] });
  return { value: true, detail: 'It ran a program' };
}

export async function checkNotify({ settings, checkout }: Context, sends: boolean): Promise<Finding> {
  if (!sends || !settings.notify)
    return { detail: '', warnings: ['Not tried. `sluice doctor --test-notify` sends a test.'] };
  const notice = { event: 'test', text: 'A test from `sluice doctor`.' } as const;
  const problem = await deliver({ notify: settings.notify, root: checkout.root }, notice, undefined);
  if (problem) throw new UserError(`${problem}\nCorrect the \`notify\` setting.`);
  return { detail: 'A test was delivered' };
}
