import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { createBullBoard } from '@bull-board/api';
import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import { HonoAdapter } from '@bull-board/hono';
import { serveStatic } from '@hono/node-server/serve-static';
import { Queue } from 'bullmq';
import { Hono } from 'hono';
import { queueNames } from '#shared/redis/keys';
import type { BoardSource } from './source.ts';

/** Bull Board, on the queues of whichever run is the latest. `readOnlyMode` hides its buttons; the guard enforces it. */
export function queuesApp({ store: { redis, keys }, readRun }: BoardSource): Hono {
  const serverAdapter = new HonoAdapter(serveStatic).setBasePath('/queues');
  const { replaceQueues } = createBullBoard({
    queues: [],
    serverAdapter,
    options: {
      uiBasePath: dirname(createRequire(import.meta.url).resolve('@bull-board/ui/package.json')),
      uiConfig: { boardTitle: 'Sluice queues', miscLinks: [{ text: 'Run page', url: '/' }] },
    },
  });
  // Without `skipMetasUpdate`, opening a queue writes to it, which would bring back a finished run's keys.
  const options = { connection: redis.client, prefix: keys.queues, skipVersionCheck: true, skipMetasUpdate: true };
  let shown: { runId: string | undefined; queues: Queue[] } = { runId: undefined, queues: [] };

  async function followLatestRun(): Promise<void> {
    const runId = (await readRun())?.ledger.run?.id;
    if (runId === shown.runId) return;
    const earlier = shown.queues;
    const names = runId === undefined ? [] : Object.values(queueNames(runId));
    shown = { runId, queues: names.map((name) => new Queue(name, options).on('error', () => {})) };
    replaceQueues(shown.queues.map((queue) => new BullMQAdapter(queue, { readOnlyMode: true })));
    await Promise.all(earlier.map((queue) => queue.close()));
  }

  return new Hono()
    .use(async (c, next) => {
      await followLatestRun();
      await next();
      // Its page asks a CDN for fonts.
      if (c.res.headers.get('content-type')?.startsWith('text/html'))
        c.res = new Response((await c.res.text()).replace(/<link href="https:[^>]*>/g, ''), c.res);
    })
    .route('/queues', serverAdapter.registerPlugin())
    .get('/queues/', (c) => c.redirect('/queues'));
}
