import { once } from 'node:events';
import { type IncomingMessage, type ServerResponse, createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { deliver } from '../../../apps/producer/src/notify/deliver.ts';
import { WRITE_A_FILE, createProject } from '../../support/project.ts';

const NOTICE = { event: 'run-ended', text: 'Done' } as const;
const send = (notify: string, timeoutMs?: number, report: object = { decision: 'drained' }) =>
  deliver({ notify, root: '/', timeoutMs }, NOTICE, report);

async function webhook(listener: (request: IncomingMessage, response: ServerResponse) => unknown) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

test('a webhook gets the event and the report, with the login from its URL', async () => {
  const received: unknown[] = [];
  const host = await webhook(async (request, response) => {
    received.push(request.headers.authorization, await json(request));
    response.end();
  });
  expect(await send(`http://me:p%40ss@${host}/hook`)).toBeUndefined();
  expect(received).toEqual([`Basic ${btoa('me:p@ss')}`, { ...NOTICE, decision: 'drained' }]);
});

test("a webhook's failure is named without its URL", async () => {
  const host = await webhook((_, response) => response.writeHead(403).end());
  expect(await send(`http://${host}/secret`)).toBe(`notify failed for run-ended: ${host} answered 403`);
});

test('a notifier that hangs is given up', async () => {
  for (const notify of [`http://${await webhook(() => {})}/`, 'sleep 600 | cat'])
    expect(await send(notify, 200)).toContain('did not finish in 0.2 s');
});

test('a command need not read a long report', async () => {
  expect(await send('true', undefined, { reason: 'x'.repeat(1e6) })).toBeUndefined();
});

test('a run tells of a pause and of its end, and a notifier that fails does it no harm', async () => {
  const project = createProject({
    config: { notify: 'cat > "$SHARED/$SLUICE_EVENT"; echo no route >&2; exit 3' },
    implementer: `[ -e "$SHARED/agents-paused" ] || { echo '{"retry_after_seconds": 3}'; exit 75; }; ${WRITE_A_FILE}`,
  });
  const report = await project.json('run');
  expect(report).toMatchObject({ decision: 'drained', exitCode: 0 });
  expect(report.stderr).toContain('notify failed for run-ended: the command ended with 3. no route');
  expect(JSON.parse(project.readShared('agents-paused'))).toMatchObject({
    event: 'agents-paused',
    decision: 'running',
  });
  expect(JSON.parse(project.readShared('run-ended'))).toMatchObject({
    decision: 'drained',
    completed_task_ids: ['t1'],
  });
});

test('a run that ends on a red base tells of that too', async () => {
  const project = createProject({ config: { validate: ['false'], notify: 'cat > "$SHARED/told"' } });
  expect((await project.sluice('run')).exitCode).toBe(2);
  expect(JSON.parse(project.readShared('told'))).toMatchObject({ event: 'run-ended', decision: 'blocked' });
});
