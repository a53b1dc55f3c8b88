import { basename } from 'node:path';
import { generatedRunsIn, isDistinctive, secretsInSetting } from './secret-values.ts';

export interface CopiedFile {
  path: string;
  content: string;
}

/** A longer file is data, not settings. */
const LONGEST_FILE = 1_000_000;

/** A name and its value, the way that dotenv, JSON, YAML, TOML, INI and .npmrc all write them. */
const SETTING =
  /(?<![\w.-])([\w.-]{1,100})["']?[ \t]*[=:][ \t]*(?:"((?:[^"\\]|\\.){0,8000})"|'([^']{0,8000})'|([^\s"'{[].*?)(?=, ?"|$))/gm;
const IDENTIFIER_NAME =
  /(id|sha|hash|commit|version|ref|name|bucket|host|domain|url|uri|path|dir|address)$|public|publishable/i;

/** The values in a copied file that must not be committed. */
export function secretsInFile({ path, content }: CopiedFile): string[] {
  if (content.length > LONGEST_FILE || /\b(example|sample|template)\b/.test(basename(path))) return [];
  const text = content.trim();
  // Such as Rails's master.key.
  if (/^[\w+/.-]+=*$/.test(text))
    return isGenerated(text) || /secret|token|pass|key/i.test(basename(path)) ? [text].filter(isDistinctive) : [];

  const isDotenv = /\benv(rc)?\b|\.vars$/.test(basename(path));
  const secrets = new Set<string>();
  const names = new Set<string>();
  // In .npmrc a name follows the registry's address.
  for (const [, name = '', double, single, bare = ''] of text.replace(/^\/\/\S*\/:/gm, '').matchAll(SETTING)) {
    const value =
      double?.replace(/\\(.)/g, (_, char: string) => (char === 'n' ? '\n' : char)) ??
      single ??
      bare.replace(/\s#.*/, '').trim();
    const found = secretsInSetting(name, value);
    if (isDotenv && isGenerated(value) && !IDENTIFIER_NAME.test(name)) found.push(value);
    for (const secret of found) secrets.add(secret);
    if (/(name|user|db|database)$/i.test(name)) names.add(value);
  }
  // A local password that is also the database's name is the project's name.
  return [...secrets].filter((secret) => !names.has(secret) || isGenerated(secret));
}

const isGenerated = (value: string) =>
  /^[\w+/=.-]+$/.test(value) && generatedRunsIn(value).length > 0 && isDistinctive(value);
