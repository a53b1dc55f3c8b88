import { once } from 'node:events';
import type { UserError } from '#shared/errors';
import { keysOf } from '#shared/redis/keys';
import { Worker, openSite } from '#worker';
import type { Perform } from '../cli/command.ts';
import { createLog } from '../cli/log.ts';
import { CTRL_C, stopSignal } from '../cli/signals.ts';
import { openRepository, openStore, readContext } from '../context.ts';
import { projectsToServe } from '../run/find-project.ts';

export const worker: Perform = async (options) => {
  const context = await readContext(options);
  const { checkout, project } = context;
  const settings = { ...context.settings, concurrency: Math.max(1, context.settings.concurrency) };
  await using own = await openStore(context);
  await using repository = await openRepository(context);
  const log = createLog();
  const signal = stopSignal();
  const stopped = once(signal, 'abort');
  for (const warning of [...context.warnings, ...own.redis.warnings]) log.warn(warning);

  const site = openSite({ checkout, project, clone: repository.clone, redisUrl: settings.redis_url });
  let refuse = (_error: UserError) => {};
  const refused = new Promise<never>((_, reject) => (refuse = reject));
  let serving: Worker | undefined;
  const serve = async () => {
    for await (const name of projectsToServe(context, own)) {
      await serving?.stop();
      if (signal.aborted) return;
      serving = new Worker({ site, store: { redis: own.redis, keys: keysOf(name) }, settings, log, onRefusal: refuse });
      await serving.start();
      log.info(`Waiting for runs of project ${name} on ${own.redis.label}, ${settings.concurrency} at once.`);
    }
    await stopped;
  };
  try {
    await Promise.race([serve(), stopped, refused]);
    return signal.reason === CTRL_C ? 130 : 0;
  } finally {
    await serving?.stop();
    await site.close();
  }
};
