// Tells secrets from ordinary settings. A hit is never repaired, so a value that code may well repeat is no secret.
import { unescape } from 'node:querystring';

/** Shorter values turn up in ordinary text by chance. */
export const SHORTEST_SECRET = 8;

const SECRET_NAME =
  /(secret|token|pass|password|passwd|passphrase|pwd|credentials?|salt|_auth|(api|secret|access|private|signing|encryption|master|app|license|service|role|auth|account)[_.-]?key|key[_.-]?base)$/i;
const PUBLIC_NAME = /public|publishable|^(old)?pwd$/i;
const STOCK_WORDS =
  /^(?:pass|word|secret|token|key|api|jwt|my|db|dev|elopment|test|ing|local|admin|root|user|guest|default|demo|sample|dummy|postgres|mysql|mongo|redis|minio|rabbitmq|not|set|none|null|undefined|true|false|disabled|required|[\d\W_])*$/i;
const ASKS_TO_BE_REPLACED =
  /^(<.*>|\[.*\]|\$[{(].*|\$[A-Z_]+|\{.*\}|%.*|\*+)$|x{8}|\byour[-_ ]|[-_]your[-_]|change[-_ ]?(me|this|it)|replace[-_ ]?me|placeholder|example/i;

/** The secrets in one setting: its value, or the password in its URL. */
export function secretsInSetting(name: string, value: string): string[] {
  if (/^[a-z][\w+.:-]*:\/\//i.test(value)) {
    const tokens = /webhook|dsn|secret|token/i.test(name) ? generatedRunsIn(value) : [];
    return [...passwordsIn(value), ...tokens].filter(isDistinctive);
  }
  const isPath = /^[.~]{0,2}\/[\w./ -]*$/.test(value) && generatedRunsIn(value).length === 0;
  const isNamedSecret = SECRET_NAME.test(name) || (/key$/i.test(name) && generatedRunsIn(value).length > 0);
  return isNamedSecret && !PUBLIC_NAME.test(name) && !isPath && isDistinctive(value) ? [value] : [];
}

/** A URL's password as it is written and as it is meant, or nothing. */
export function passwordsIn(url: string): string[] {
  // In a Redis URL, a lone word before the "@" is the password.
  const written = (/^[a-z][\w+.:-]*:\/\/[^\s:/@]*:([^\s/]+)@/i.exec(url) ??
    /^rediss?:\/\/([^\s:/]+):?@/i.exec(url))?.[1];
  return written ? [...new Set([written, unescape(written)])] : [];
}

/** Long stretches of letters and digits that no person would type. */
export const generatedRunsIn = (value: string): string[] =>
  (value.match(/[A-Za-z0-9]{16,}/g) ?? []).filter((run) => (run.match(/[A-Za-z]\d|\d[A-Za-z]/g) ?? []).length >= 2);

export const asksToBeReplaced = (value: string): boolean => ASKS_TO_BE_REPLACED.test(value);

/** Such as "postgres", "dev-secret" or "<your key>". */
export const isPlaceholder = (value: string): boolean =>
  asksToBeReplaced(value) || (value.length < 16 && STOCK_WORDS.test(value));

export const isDistinctive = (value: string): boolean => value.length >= SHORTEST_SECRET && !isPlaceholder(value);

/** The values of keys, tokens and passwords in an environment. */
export const secretsInEnvironment = (env: Record<string, string | undefined>): string[] => [
  ...new Set(
    Object.entries(env).flatMap(([name, value = '']) =>
      name === 'SLUICE_REDIS_URL' ? passwordsIn(value) : secretsInSetting(name, value.trim()),
    ),
  ),
];
