import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { parse } from 'smol-toml';
import { z } from 'zod';
import { stateFolder } from '../cli/state-folder.ts';

export const codexHome = (): string => resolve(process.env.CODEX_HOME || join(homedir(), '.codex'));

const DATA =
  /^(sessions|log|cache|\.?tmp|installation_id|\.\w+_migration|.*locks?|(auth|\.credentials|version|.*_cache)\.json|.*\.jsonl|.*\.sqlite.*)$/;
const CODE = 'config.toml hooks.json .env AGENTS.md AGENTS.override.md rules skills plugins shell_snapshots'.split(' ');

export function codexState() {
  const folder = stateFolder(codexHome(), { data: DATA, code: CODE });
  // The sandbox creates a frozen path that is missing, and would take this one for a folder.
  const dotenv = join(codexHome(), '.env');
  if (!existsSync(dotenv)) writeFileSync(dotenv, '', { flag: 'a', mode: 0o600 });
  return folder;
}

const providerSchema = z.object({
  base_url: z.string().optional(),
  env_key: z.string().optional(),
  requires_openai_auth: z.boolean().optional(),
});

const configSchema = z.object({
  model_provider: z.string().default('openai'),
  model_providers: z.record(z.string(), providerSchema).default({}),
});

const authSchema = z.object({
  OPENAI_API_KEY: z.string().nullish(),
  tokens: z.object({ account_id: z.string().nullish() }).nullish(),
});

/** The provider that the user's config selects, unless that one needs an OpenAI login. */
export function customProvider() {
  const config = readHomeFile('config.toml', (text) => configSchema.parse(parse(text)));
  if (!config || config.model_provider === 'openai') return undefined;
  const provider = config.model_providers[config.model_provider];
  return provider?.requires_openai_auth ? undefined : { name: config.model_provider, ...provider };
}

/** undefined if the login is kept in the system's keyring. */
export const storedLogin = () => readHomeFile('auth.json', (text) => authSchema.parse(JSON.parse(text)));

/** codex reads the same files, and says best what is wrong with one. */
function readHomeFile<T>(name: string, read: (text: string) => T): T | undefined {
  try {
    return read(new TextDecoder().decode(readFileSync(join(codexHome(), name))));
  } catch {
    return undefined;
  }
}
