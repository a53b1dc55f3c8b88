import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { openPrivateNetwork } from '../../support/models/private-network.ts';
import { SLUICE, createProject } from '../../support/project.ts';
import { ask, startBoard } from './board.ts';

test('on loopback it answers only to its own names and pages, and only reads', async () => {
  const project = createProject();
  const { url, stop } = await startBoard(project);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  const statusOf = async (path: string, options = {}) => (await ask(url + path, options)).status;

  for (const path of ['', 'api/run', 'queues', 'queues/api/queues']) {
    expect(await statusOf(path)).toBe(200);
    expect(await statusOf(path, { headers: { host: 'localhost:9000', origin: 'http://localhost:9000' } })).toBe(200);
    expect(await statusOf(path, { headers: { host: 'board.example' } })).toBe(403);
    expect(await statusOf(path, { headers: { host: '127.0.0.1.example' } })).toBe(403);
    expect(await statusOf(path, { headers: { origin: 'http://board.example' } })).toBe(403);
    expect(await statusOf(path, { headers: { 'sec-fetch-site': 'cross-site' } })).toBe(403);
  }
  for (const method of ['PUT', 'POST', 'PATCH', 'DELETE'])
    expect(await statusOf('queues/api/queues/pause', { method })).toBe(405);
  expect((await ask(url)).headers['content-security-policy']).toContain("default-src 'none'; script-src 'self';");
  expect(await statusOf('api/log?task=t1&before=-1')).toBe(400);
  expect(await ask(`${url}api/log?task=../t1`)).toMatchObject({
    status: 422,
    body: expect.stringContaining('mean t1'),
  });

  const { port } = new URL(url);
  const refusals = [
    [['--port', port], `Port ${port} on 127.0.0.1 is in use`],
    [['--port', '70000'], '--port takes a whole number'],
    [['--host', ''], '--host takes an address'],
  ] as const;
  for (const [flags, message] of refusals)
    expect(await project.sluice('board', ...flags)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(message),
    });
  expect(await stop()).toMatchObject({ exitCode: 130 });
});

// Only Linux has a private network in which to listen on every address.
test.runIf(process.platform === 'linux')('on any other address it needs the token', async () => {
  const project = createProject();
  const network = await openPrivateNetwork(join(project.scratch, 'unused.sock'));
  const inside = (...args: string[]) => {
    const [program, ...rest] = network.inside([process.execPath, ...args]);
    return execa(program, rest, { cwd: project.root, env: project.env, extendEnv: false, reject: false });
  };
  const board = inside(SLUICE, 'board', '--host', '0.0.0.0', '--port', '8080');
  onTestFinished(async () => {
    board.kill();
    await board;
    await network.close();
  });
  const { value: link } = await board[Symbol.asyncIterator]().next();
  const token = new URL(link).searchParams.get('token');
  expect(token).toHaveLength(32);

  const client = `const get = (path, headers) => fetch('http://127.0.0.1:8080' + path, { headers, redirect: 'manual' });
    const entry = await get('/?token=${token}');
    const cookie = entry.headers.get('set-cookie');
    const statuses = (headers) =>
      Promise.all(['/', '/api/run', '/queues/api/queues'].map(async (path) => (await get(path, headers)).status));
    console.log(JSON.stringify({
      cookie,
      location: entry.headers.get('location'),
      wrongLink: (await get('/?token=wrong')).status,
      none: await statuses(),
      wrong: await statuses({ authorization: 'Bearer wrong' }),
      bearer: await statuses({ authorization: 'Bearer ${token}' }),
      byCookie: await statuses({ cookie: cookie.split(';')[0] }),
    }));`;
  expect(JSON.parse((await inside('--input-type=module', '-e', client)).stdout)).toEqual({
    cookie: expect.stringContaining('HttpOnly'),
    location: 'http://127.0.0.1:8080/',
    wrongLink: 401,
    none: [401, 401, 401],
    wrong: [401, 401, 401],
    bearer: [200, 200, 200],
    byCookie: [200, 200, 200],
  });
});
