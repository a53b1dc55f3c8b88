import { readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { hasCode } from '#shared/errors';
import { digestOf } from '#shared/text';
import { type Rule, rulesFor } from './rules.ts';

const LOGIN_LINE = /^.*(_auth|_password|npmAuth(Token|Ident)).*$/gim;
const LOGIN_IN_URL = /(?<=:\/\/)[^\s/]+@/g;

/** Swaps the user's npm and Yarn settings for copies that keep the registries and proxies, but not the logins. */
export function withoutRegistryLogins(ownFolder: string): { rules: Rule[]; env: Record<string, string> } {
  const rules: Rule[] = [];
  const env: Record<string, string> = {};
  const { npm_config_userconfig, NPM_CONFIG_USERCONFIG } = process.env;
  const usual = join(homedir(), '.npmrc');
  const npmrc = npm_config_userconfig ?? NPM_CONFIG_USERCONFIG ?? usual;
  for (const file of rulesFor('hide', [...new Set([npmrc, usual, join(homedir(), '.yarnrc.yml')])])) {
    const text = file.isFolder ? '' : readFileSync(file.path, 'utf8');
    const clean = text.replace(LOGIN_LINE, '').replace(LOGIN_IN_URL, '');
    if (clean === text) continue;
    const standIn = join(ownFolder, `settings-${digestOf(clean)}`);
    // Other workers' lanes may have it mounted, so it is written once and never replaced.
    try {
      writeFileSync(standIn, clean, { flag: 'wx', mode: 0o600 });
    } catch (error) {
      if (!hasCode(error, 'EEXIST')) throw error;
    }
    rules.push({ ...file, standIn });
    // Seatbelt cannot show one file in place of another.
    if (file.spelled === npmrc && process.platform === 'darwin') {
      rules.push(...rulesFor('read', [standIn]));
      Object.assign(env, { npm_config_userconfig: standIn, NPM_CONFIG_USERCONFIG: standIn });
    }
  }
  return { rules, env };
}
