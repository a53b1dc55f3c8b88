import { createReadStream, existsSync, readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { type Context, Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { z } from 'zod';
import { UserError, messageOf } from '#shared/errors';
import { distFile } from '#shared/package-root';
import { taskLogPath } from '#shared/project';
import { findTask } from '../plan/find-task.ts';
import { diffOf } from './diff.ts';
import { type Access, guard } from './guard.ts';
import { securityHeaders } from './headers.ts';
import { readLogWindow } from './log-window.ts';
import { overviewOf } from './overview.ts';
import type { BoardSource } from './source.ts';
import { taskDetailOf, workOfTask } from './task-detail.ts';
import { timelineOf } from './timeline.ts';

const ASSETS = [
  ['/', 'index.html', 'text/html'],
  ['/page.js', 'page.js', 'text/javascript'],
  ['/page.css', 'page.css', 'text/css'],
  ['/icon.svg', 'icon.svg', 'image/svg+xml'],
] as const;

const count = z.coerce.number().int().nonnegative();
const querySchema = z.object({
  task: z.string().optional(),
  candidate: count.optional(),
  before: count.optional(),
  zoom: count.min(1).max(64).default(1),
});

export function createApp(source: BoardSource, access: Access): Hono {
  const app = new Hono().use(securityHeaders, guard(access));
  for (const [path, file, type] of ASSETS) {
    const text = readFileSync(distFile(`board/${file}`), 'utf8');
    app.get(path, (c) => c.body(text, 200, { 'Content-Type': `${type}; charset=utf-8` }));
  }
  const logPath = async (c: Context) => {
    const { task } = queryOf(c);
    const id = task === undefined ? undefined : findTask((await source.read()).outline.tasks, task).id;
    return taskLogPath(source.context.project, id);
  };
  let queues: Promise<Hono> | undefined;

  return app
    .get('/api/run', async (c) => c.json(overviewOf(await source.read())))
    .get('/api/timeline', async (c) => c.json(timelineOf((await source.read()).snapshot, queryOf(c).zoom)))
    .get('/api/task', async (c) => c.json(taskDetailOf(await source.read(), queryOf(c).task ?? '')))
    .get('/api/diff', async (c) => {
      const { task = '', candidate } = queryOf(c);
      const work = workOfTask(await source.read(), task, candidate);
      return c.json(await diffOf(await source.clone(), work));
    })
    .get('/api/log', async (c) => c.json(await readLogWindow(await logPath(c), queryOf(c).before)))
    .get('/api/log.txt', async (c) => {
      const path = await logPath(c);
      if (!existsSync(path)) throw new UserError('There is no such log on this machine.');
      return c.body(Readable.toWeb(createReadStream(path)) as ReadableStream, 200, {
        'Content-Type': 'text/plain; charset=utf-8',
        'Content-Disposition': 'attachment',
      });
    })
    .get('/queues/*', async (c) => {
      queues ??= import('./queues.ts').then(({ queuesApp }) => queuesApp(source));
      return (await queues).fetch(c.req.raw, c.env);
    })
    .onError((error, c) => {
      if (error instanceof HTTPException) return error.getResponse();
      return c.text(messageOf(error), error instanceof UserError ? 422 : 500);
    });
}

function queryOf(c: Context): z.infer<typeof querySchema> {
  const { data, error } = querySchema.safeParse(c.req.query());
  if (error) throw new HTTPException(400, { message: z.prettifyError(error) });
  return data;
}
