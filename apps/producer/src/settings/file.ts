import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { hasCode, messageOf, UserError } from '#shared/errors';
import type { SettingsFile } from './yaml.ts';

const NAMES = ['sluice.yaml', 'sluice.yml'];
const LARGEST_BYTES = 100_000;

export const settingsFilesIn = (root: string): string[] => NAMES.filter((name) => existsSync(join(root, name)));

export async function readSettingsFile(root: string): Promise<SettingsFile> {
  const [name, other] = settingsFilesIn(root);
  if (other) throw new UserError(`Both ${name} and ${other} exist in ${root}. Keep one of them.`);
  if (!name) return { values: {}, locate: () => 'sluice.yaml' };
  const { parseSettingsYaml } = await import('./yaml.ts');
  return parseSettingsYaml(name, await readText(join(root, name), name));
}

async function readText(path: string, name: string): Promise<string> {
  try {
    const found = await stat(path);
    if (!found.isFile()) throw new Error('it is not a file');
    if (found.size > LARGEST_BYTES) throw new Error(`it is over ${LARGEST_BYTES / 1000} kB, the limit for settings`);
    return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path));
  } catch (error) {
    const cause = hasCode(error, 'ERR_ENCODING_INVALID_ENCODED_DATA') ? 'save it as UTF-8' : messageOf(error);
    throw new UserError(`Cannot read ${name}: ${cause}.`);
  }
}
