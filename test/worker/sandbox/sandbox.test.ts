import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { UserError } from '#shared/errors';
import { daemon, processRows } from '../process/lanes.ts';
import { listen, newMachine, writeFiles } from './machine.ts';

const onLinux = test.runIf(process.platform === 'linux');
const agent = (state: string[] = [], frozen: string[] = []) => ({
  kind: 'agent' as const,
  state,
  frozen,
});
const [setup, validation] = [{ kind: 'setup' as const }, { kind: 'validation' as const }];
const madeUp = (paths: string[]) => Object.fromEntries(paths.map((path) => [path.slice(2), 'made-up key']));
const CONNECT = `node -e 'net.connect(process.argv[1]).on("connect", () => process.exit(0))' "$path"`;

describe.each([agent(), setup, validation])('a lane of kind $kind', (purpose) => {
  test("writes to its slot, but not to the checkout or the user's files", async () => {
    const { confine, workplace, checkout } = newMachine({
      '.cargo/bin/tool': '',
      '.npm/_npx/tool': '',
      '.cache/tool': '',
    });
    const own = [workplace.tree, workplace.git, workplace.temp].map((folder) =>
      `${folder}/new`.replace(process.env.HOME!, '~'),
    );
    const others = [
      `${checkout}/README.md`,
      `${checkout}/new`,
      '~/notes.txt',
      '~/state/new',
      '~/.cargo/bin/tool',
      '~/.npm/_npx/tool',
      '~/.cache/tool',
    ];
    expect(await (await confine()).writable([...own, ...others], purpose)).toEqual(own);
    expect(readFileSync(join(workplace.tree, 'new'), 'utf8')).toBe('changed\n');
  });

  test("reads the checkout and the user's files, but no key, login or other slot", async () => {
    const secret = [
      '~/.ssh/id_ed25519',
      '~/.aws/credentials',
      '~/.config/gh/hosts.yml',
      '~/.netrc',
      '~/.git-credentials',
      '~/.claude.json',
      '~/.codex/auth.json',
      '~/.mine/login',
      '~/state/slots/2/tree/a',
    ];
    const { confine, workplace, checkout, home } = newMachine(madeUp([...secret, '~/state/objects/a']));
    workplace.readable.push(join(home, 'objects'));
    const open = [`${checkout}/README.md`, '~/notes.txt', '~/state/objects/a'];
    const { readable, writable } = await confine({ agents: { mine: { command: ['mine'], state: '~/.mine' } } });
    expect(await readable([...open, ...secret], purpose)).toEqual(open);
    expect(await writable([...open, ...secret], purpose)).toEqual([]);
  });
});

test('an agent has its own state, less the frozen parts, even those that did not exist', async () => {
  const { confine, user } = newMachine(madeUp(['~/.codex/auth.json', '~/.codex/config.toml', '~/.claude/login']));
  const purpose = agent(
    ['~/.codex', '~/.fresh', '~/.fresh.json'],
    ['~/.codex/config.toml', '~/.codex/hooks.json', '~/.codex/rules', '~/.codex/.env'],
  );
  const { readable, writable } = await confine();
  expect(await readable(['~/.codex/auth.json', '~/.codex/config.toml', '~/.claude/login'], purpose)).toEqual([
    '~/.codex/auth.json',
    '~/.codex/config.toml',
  ]);
  const paths = ['~/.codex/auth.json', '~/.fresh/a', '~/.codex/config.toml', '~/.codex/hooks.json', '~/.codex/rules/a'];
  expect(await writable(paths, purpose)).toEqual(paths.slice(0, 2));
  expect(readFileSync(join(user, '.codex/.env'), 'utf8')).toBe('');
  expect([readFileSync(join(user, '.codex/hooks.json'), 'utf8'), existsSync(join(user, '.fresh.json'))]).toEqual([
    '{}\n',
    false,
  ]);
});

test('a key stays hidden behind a link, and when it appears after the start', async () => {
  const { confine, user } = newMachine(madeUp(['~/dotfiles/ssh/key']));
  symlinkSync('dotfiles/ssh', join(user, '.ssh'));
  const { readable } = await confine();
  writeFiles(user, madeUp(['~/.aws/credentials']));
  expect(await readable(['~/.ssh/key', '~/dotfiles/ssh/key', '~/.aws/credentials', '~/notes.txt'])).toEqual([
    '~/notes.txt',
  ]);
});

test('only setup gets registry tokens, and all get the registry', async () => {
  const { confine } = newMachine({
    '.npmrc': 'registry=https://npm.shop.test/\r\n//npm.shop.test/:_authToken=made-up\r\n',
  });
  vi.stubEnv('NPM_TOKEN', 'made-up');
  const { run } = await confine();
  const script = 'cat "${npm_config_userconfig:-$HOME/.npmrc}"; echo "$NPM_TOKEN"';
  expect((await run(script, setup)).stdout.match(/made-up/g)).toHaveLength(2);
  for (const purpose of [agent(), validation])
    expect((await run(script, purpose)).stdout.trim()).toBe('registry=https://npm.shop.test/');
});

test("sockets in Sluice's home and of ssh-agent are closed, and one in sandbox_writable is open", async () => {
  const { confine, user } = newMachine();
  const sockets = ['~/state/redis.sock', '~/agent.sock', '~/open.sock'];
  for (const path of sockets) await listen({ path: path.replace('~', user) });
  vi.stubEnv('SSH_AUTH_SOCK', join(user, 'agent.sock'));
  expect(await (await confine({ sandbox_writable: '~/open.sock' })).where(CONNECT, sockets)).toEqual(['~/open.sock']);
});

describe('sandbox_writable', () => {
  test('opens a folder, but not the keys, the checkout or the home inside it', async () => {
    const { confine, root, checkout } = newMachine(madeUp(['~/.ssh/key']));
    const { writable } = await confine({ sandbox_writable: root });
    expect(await writable(['~/notes.txt', '~/.ssh/key', '~/state/new', `${checkout}/new`])).toEqual(['~/notes.txt']);
  });

  test('creates a missing folder', async () => {
    const { writable } = await newMachine().confine({ sandbox_writable: '~/models/big' });
    expect(await writable(['~/models/big/a', '~/models/a'])).toEqual(['~/models/big/a']);
  });

  test.each(['build', '~/state/logs'])('refuses %s', async (path) => {
    await expect(newMachine().confine({ sandbox_writable: path })).rejects.toThrow(
      /sandbox_writable names .* remove that entry/,
    );
  });
});

onLinux('/tmp is private, but the programs in it still run', async () => {
  const { confine, root } = newMachine();
  writeFiles(root, {
    'other/file': '',
    'agents/main.sh': '. "$(dirname "$0")/part.sh"',
    'agents/part.sh': 'echo agent',
    'install/node_modules/tool/cli.js': '#!/usr/bin/env node\nrequire("dependency")',
    'install/node_modules/dependency/index.js': 'console.log("tool")',
  });
  mkdirSync(join(root, 'bin'));
  symlinkSync(join(root, 'install/node_modules/tool/cli.js'), join(root, 'bin/tool'));
  vi.stubEnv('PATH', `${root}/bin:${process.env.PATH}`);
  const { run, readable } = await confine({}, [join(root, 'agents/main.sh')]);
  expect(await run(`sh ${root}/agents/main.sh && tool && touch ${root}.new`)).toMatchObject({
    exitCode: 0,
    stdout: 'agent\ntool\n',
  });
  expect([existsSync(`${root}.new`), await readable([`${root}/other/file`])]).toEqual([false, []]);
});

test('a HOME that is a link works', async () => {
  const { confine, user, root } = newMachine(madeUp(['~/.ssh/key']));
  renameSync(user, join(root, 'real'));
  symlinkSync('real', user);
  const { readable, run } = await confine();
  expect(await readable(['~/notes.txt', '~/.ssh/key'])).toEqual(['~/notes.txt']);
  expect(await run('touch a "$TMPDIR/a"')).toMatchObject({ exitCode: 0 });
});

onLinux('a lane sees no other process, and has no right over the kernel', async () => {
  const { run, where } = await newMachine().confine();
  const { stdout } = await run('cat /proc/[0-9]*/comm; grep CapEff /proc/self/status');
  expect(stdout).toMatch(/^bwrap\nsh\nCapEff:\s+0+\n$/);
  expect(await where('test -w "$path"', ['/proc/sys/kernel/core_pattern', '/etc/passwd', '/dev/null'])).toEqual([
    '/dev/null',
  ]);
});

onLinux('sandbox_network: false cuts off validation alone, which keeps a loopback of its own', async () => {
  const { port } = (await listen({ host: '127.0.0.1', port: 0 })).address() as { port: number };
  const reach = (target: unknown) => `net.connect(${String(target)}, "127.0.0.1").on("connect", () => process.exit(0))`;
  const { run } = await newMachine().confine({ sandbox_network: false });
  const outside = await Promise.all(
    [agent(), setup, validation].map((purpose) => run(`node -e '${reach(port)}'`, purpose)),
  );
  const inside = await run(
    `node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => ${reach('s.address().port')})'`,
  );
  expect([...outside, inside].map(({ exitCode }) => exitCode)).toEqual([0, 0, 1, 0]);
});

test('an ordinary project installs, tests and commits', async () => {
  const { confine, workplace, user } = newMachine({
    'left/package.json': '{"name":"left","version":"1.0.0"}',
    'left/index.js': 'module.exports = 7',
  });
  writeFiles(workplace.tree, {
    'package.json': '{"scripts":{"test":"node test.js"}}',
    'test.js': `const server = require('http').createServer((_, reply) => reply.end(require('child_process').execSync('echo ' + require('left'))));
      server.listen(0, '127.0.0.1', async () => { console.log('got', await (await fetch('http://127.0.0.1:' + server.address().port)).text()); process.exit(); });`,
  });
  execFileSync('git', ['init', '-q', '--separate-git-dir', workplace.git, workplace.tree]);
  const { run } = await confine();
  const install =
    'tar czf left.tgz -C ~ left && npm install --offline --no-audit ./left.tgz && npm ci --offline --no-audit';
  expect(await run(install, setup)).toMatchObject({ exitCode: 0 });
  expect(
    await run('npm test && git add . && git -c user.name=A -c user.email=a@example.com commit -qm Work'),
  ).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('got 7') });
  expect(existsSync(join(user, '.npm/_cacache/content-v2'))).toBe(true);
});

describe('supervision in the sandbox', () => {
  test('passes on input and exit codes, and gives 127 for a missing program', async () => {
    const { start } = await newMachine().confine();
    expect(await start('cat /dev/stdin >/dev/stdout; exit 1', { input: 'in' }).ended).toEqual({
      exitCode: 1,
      stdout: 'in',
      stderr: '',
    });
    expect(await start('', { argv: ['no-such-program'] }).ended).toMatchObject({
      exitCode: 127,
      stderr: expect.stringContaining('no-such-program'),
    });
  });

  test('gives an aborted lane time to clean up', async () => {
    const lane = (await newMachine().confine()).start(
      `trap 'sleep 0.1; echo tidy; exit 3' TERM; echo up; while :; do sleep 0.1; done`,
    );
    await expect.poll(() => lane.output.stdout).toBe('up\n');
    lane.abort();
    expect(await lane.ended).toMatchObject({ exitCode: 3, stdout: 'up\ntidy\n' });
  });

  onLinux('ends even a daemon that cleared its environment', async () => {
    const name = `sleeper-${crypto.randomUUID()}`;
    const lane = (await newMachine().confine()).start(`${daemon(`env: {}, argv0: "${name}"`)}; exec sleep 600`);
    const sleepers = () => processRows().filter(([, , , command]) => command?.startsWith(name));
    await expect.poll(sleepers).toHaveLength(1);
    lane.abort();
    await lane.ended;
    expect(sleepers()).toEqual([]);
  });
});

onLinux.each([
  ['missing', {}, 'bwrap is not on PATH'],
  ['broken', { bwrap: '#!/bin/sh\necho "bwrap: no user namespaces" >&2; exit 1' }, 'start: bwrap: no user namespaces.'],
])('a sandbox that is %s is refused, with both fixes', async (_, files, cause) => {
  const { confine, root } = newMachine();
  writeFiles(join(root, 'bin'), files);
  vi.stubEnv('PATH', join(root, 'bin'));
  const error = await confine().catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  for (const part of [cause, 'install bubblewrap', '`sandbox: false`']) expect(String(error)).toContain(part);
});
