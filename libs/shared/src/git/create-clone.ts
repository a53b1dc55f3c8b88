import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { withLock } from '../locks.ts';
import type { Checkout } from './checkout.ts';
import { Clone } from './clone.ts';
import { Git } from './git.ts';

/** The user's git settings that a checkout needs, as a file that the clone and every slot include. */
export const CARRIED_CONFIG = 'carried.config';
export const CARRIED_INFO = ['exclude', 'attributes'];

const CARRIED_KEYS =
  /^(user\.(name|email)|filter\..+|lfs\..+|url\..+|remote\..+\.url|core\.(autocrlf|eol|excludesfile|attributesfile))$/;

/** Opens Sluice's own bare clone of the user's repository, making it first if need be. */
export async function openClone(folder: string, checkout: Checkout): Promise<Clone> {
  await mkdir(dirname(folder), { recursive: true, mode: 0o700 });
  await withLock(`${folder}.lock`, async () => {
    if (!existsSync(join(folder, 'sluice-id'))) await createClone(folder, checkout);
    await carrySettings(folder, checkout);
  });
  const clone = new Clone(folder, await readFile(join(folder, 'sluice-id'), 'utf8'));
  await clone.fetch(checkout.root, [checkout.head]);
  return clone;
}

async function createClone(folder: string, checkout: Checkout): Promise<void> {
  const draft = `${folder}.draft`;
  await rm(draft, { recursive: true, force: true });
  // Hard links, unlike alternates, survive the user's garbage collection.
  await new Git({ cwd: dirname(folder) }).run([
    'clone',
    '--quiet',
    '--bare',
    '--template=',
    '--',
    checkout.root,
    draft,
  ]);
  const config = await readFile(join(draft, 'config'), 'utf8');
  const withoutRemote = config.replace(/^\[remote [^\n]*\n(\t[^\n]*\n)*/m, '');
  await writeFile(join(draft, 'config'), `${withoutRemote}[include]\n\tpath = ${CARRIED_CONFIG}\n`);
  await mkdir(join(draft, 'info'), { recursive: true });
  await writeFile(join(draft, 'sluice-id'), randomUUID());
  await rename(draft, folder);
}

async function carrySettings(folder: string, checkout: Checkout): Promise<void> {
  const lines = [configLine('lfs.storage', join(checkout.commonDir, 'lfs'))];
  for (const entry of await checkout.git.entries(['config', '--list', '-z'])) {
    const [key = '', ...value] = entry.split('\n');
    // Agents can read this file, so a token in a URL stays behind.
    const hasLogin = /https?:\/\/[^/@]+@/;
    if (!CARRIED_KEYS.test(key) || hasLogin.test(key)) continue;
    lines.push(configLine(key, value.length > 0 ? value.join('\n').replace(/(https?:\/\/)[^/@]+@/, '$1') : 'true'));
  }
  await replaceFile(join(folder, CARRIED_CONFIG), lines.join(''));
  for (const name of CARRIED_INFO) {
    const source = join(checkout.commonDir, 'info', name);
    await replaceFile(join(folder, 'info', name), existsSync(source) ? await readFile(source) : '');
  }
}

export function configLine(key: string, value: string): string {
  const quote = (text: string) => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const [section, ...rest] = key.split('.');
  const name = rest.pop();
  return `[${section}${rest.length > 0 ? ` ${quote(rest.join('.'))}` : ''}]\n\t${name} = ${quote(value)}\n`;
}

/** Other processes may be reading it. */
async function replaceFile(path: string, content: string | Buffer): Promise<void> {
  await writeFile(`${path}.draft`, content);
  await rename(`${path}.draft`, path);
}
