import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claimFirstFree, claimNumber, runtimeFolder, withLock } from '#shared/locks';
import { childScript, scratchFolder } from '../support/child-script.ts';

const HOLDER = `
  import { withLock } from '#shared/locks';
  await withLock(process.argv[2], () => new Promise(() => { console.log('held'); process.stdin.resume(); }));`;

test('processes that all find a dead holder still take the lock one at a time', async () => {
  const folder = scratchFolder();
  const [lock, counter] = [join(folder, 'a.lock'), join(folder, 'counter')];
  fs.writeFileSync(counter, '0');
  const holder = (await childScript(HOLDER))([lock]);
  await holder.line();

  const count = await childScript(`
    import { readFile, writeFile } from 'node:fs/promises';
    import { withLock } from '#shared/locks';
    const [lock, counter] = process.argv.slice(2);
    const add = async () => writeFile(counter, String(Number(await readFile(counter, 'utf8')) + 1));
    const all = Array.from({ length: 50 }, () => withLock(lock, add));
    console.log('waiting');
    await Promise.all(all);`);
  const counters = [1, 2, 3, 4].map(() => count([lock, counter]));
  await Promise.all(counters.map((each) => each.line()));
  expect(fs.readFileSync(counter, 'utf8')).toBe('0');

  holder.process.kill('SIGKILL');
  await Promise.all(counters.map((each) => each.exited));
  expect(fs.readFileSync(counter, 'utf8')).toBe('200');
  expect(fs.readdirSync(folder).sort()).toEqual(['a.lock', 'counter']);
});

test('work that throws frees the lock for the next in line', async () => {
  const lock = join(scratchFolder(), 'new/folder/a.lock');
  const first = withLock(lock, () => Promise.reject(new Error('failed')));
  const second = withLock(lock, async () => 'ran');
  await expect(first).rejects.toThrow('failed');
  expect(await second).toBe('ran');
});

test('the lowest free number is claimed, and releasing twice frees nobody else', async () => {
  const folder = scratchFolder();
  const claims = await Promise.all([1, 2, 3].map(() => claimFirstFree(folder)));
  expect(claims.map(({ number }) => number)).toEqual([0, 1, 2]);
  claims[1].release();
  expect((await claimFirstFree(folder)).number).toBe(1);
  claims[1].release();
  expect(await claimNumber(folder, 1)).toBeUndefined();
  expect((await claimNumber(folder, 7))?.number).toBe(7);
});

test('a frozen process keeps its number however long it is silent, and a killed one does not', async () => {
  const folder = scratchFolder();
  const lock = join(folder, '0.lock');
  const holder = (await childScript(HOLDER))([lock]);
  await holder.line();
  holder.process.kill('SIGSTOP');
  fs.utimesSync(join(lock, fs.readdirSync(lock)[0]), 0, 0);
  expect(await claimNumber(folder, 0)).toBeUndefined();
  holder.process.kill('SIGKILL');
  await holder.exited;
  expect((await claimFirstFree(folder)).number).toBe(0);
});

test.each([
  ['in another container', '{"host":"other","pid":1,"started":"a/b/c/1"}'],
  ['whose record a power cut emptied', ''],
])('a holder %s keeps its number only while it shows life', async (_, record) => {
  const folder = scratchFolder();
  const file = join(folder, '0.lock/holder');
  fs.mkdirSync(join(folder, '0.lock'));
  fs.writeFileSync(file, record);
  expect(await claimNumber(folder, 0)).toBeUndefined();
  fs.utimesSync(file, 0, 0);
  expect((await claimNumber(folder, 0))?.number).toBe(0);
});

test('a holder shows life', async () => {
  const lock = join(scratchFolder(), 'a.lock');
  await withLock(lock, async () => {
    const file = join(lock, fs.readdirSync(lock)[0]);
    fs.utimesSync(file, 0, 0);
    await expect.poll(() => fs.statSync(file).mtimeMs).toBeGreaterThan(0);
  });
});

test('the runtime folder is private', () => {
  const { mode, uid } = fs.statSync(runtimeFolder());
  expect([mode & 0o777, uid]).toEqual([0o700, process.getuid()]);
});
