import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { hideFromChildren } from '#shared/privacy/child-environment';
import type { ProcessRequest } from '../../../apps/worker/src/process/process.ts';
import { newSupervisor, scratchFolder, startLane, workplaceIn } from './lanes.ts';

afterEach(() => vi.unstubAllEnvs());

const agent = { kind: 'agent' as const, state: [] };

async function childEnvironment(inherited: Record<string, string>, options: Partial<ProcessRequest> = {}) {
  for (const [name, value] of Object.entries(inherited)) vi.stubEnv(name, value);
  const workplace = workplaceIn(scratchFolder());
  const argv = [process.execPath, '-p', 'JSON.stringify(process.env)'];
  const { stdout } = await startLane(newSupervisor().runnerFor(workplace, undefined), '', { argv, ...options }).ended;
  const env = JSON.parse(stdout);
  return { env, workplace, kept: Object.keys(inherited).filter((name) => name in env) };
}

test('no child gets the Redis URL or its password, under any name', async () => {
  const url = 'redis://:made%2Fup-word@queue:6379';
  hideFromChildren('rediss://me:pw1@flag:6379');
  const inherited = {
    SLUICE_REDIS_URL: url,
    COPY: url,
    ARGS: '-a made/up-word',
    SHORT: 'pw1',
    OTHER: 'redis://:pw1@b',
    INNOCENT: '/opt/pw1/bin',
  };
  expect((await childEnvironment(inherited, { purpose: agent })).kept).toEqual(['INNOCENT']);
});

test("no child inherits Sluice's settings or another repository", async () => {
  const inherited = {
    SLUICE_HOME: '/x',
    GIT_DIR: '/x',
    GIT_INDEX_FILE: '/x',
    GIT_WORK_TREE: '/x',
    GIT_AUTHOR_NAME: 'A',
  };
  expect((await childEnvironment(inherited)).kept).toEqual(['GIT_AUTHOR_NAME']);
});

test('only agents get agent keys', async () => {
  const keys = {
    ANTHROPIC_API_KEY: 'a',
    OPENAI_API_KEY: 'b',
    CODEX_API_KEY: 'c',
    CLAUDE_CODE_OAUTH_TOKEN: 'd',
    GEMINI_API_KEY: 'e',
  };
  expect((await childEnvironment(keys, { purpose: agent })).kept).toEqual(Object.keys(keys));
  for (const kind of ['setup', 'validation'] as const)
    expect((await childEnvironment(keys, { purpose: { kind } })).kept).toEqual([]);
});

test("a child gets its slot, the request's changes, and the mark of an outer Sluice beside its own", async () => {
  const { env, workplace } = await childEnvironment(
    { GONE: 'x', SLUICE_LANE_MARKS: 'outer-1' },
    { env: { SLUICE_ROLE: 'reviewer', GONE: undefined } },
  );
  expect(env).toMatchObject({ SLUICE_SLOT: '3', TMPDIR: workplace.temp, SLUICE_ROLE: 'reviewer' });
  expect([env.GONE, env.SLUICE_LANE_MARKS]).toEqual([undefined, expect.stringMatching(/^outer-1,[\w-]+$/)]);
});

test("validation finds the programs of the slot's virtualenv without a shell, and an agent does not", async () => {
  const workplace = workplaceIn(scratchFolder());
  const venv = join(workplace.tree, '.venv');
  mkdirSync(join(venv, 'bin'), { recursive: true });
  writeFileSync(join(venv, 'bin/only-in-venv'), '#!/bin/sh\necho "$VIRTUAL_ENV"\n', { mode: 0o755 });
  const run = newSupervisor().runnerFor(workplace, undefined);
  const argv = ['only-in-venv'];
  expect(await startLane(run, '', { argv }).ended).toMatchObject({ exitCode: 0, stdout: `${venv}\n` });
  expect(await startLane(run, '', { argv, purpose: agent }).ended).toMatchObject({ exitCode: 127 });
});
