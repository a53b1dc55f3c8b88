// Keeps the Redis password from child processes. No child gets `process.env` but through here.
import { passwordsIn, SHORTEST_SECRET } from './secret-values.ts';

const hidden = new Set<string>();

/** From now on no child gets a variable that holds this URL or its password. */
export function hideFromChildren(url: string | undefined): void {
  if (url) for (const value of [url, ...passwordsIn(url)]) hidden.add(value);
}

/** The variables that are set and hold nothing hidden. */
export function safeForChildren(env: NodeJS.ProcessEnv): Record<string, string> {
  hideFromChildren(process.env.SLUICE_REDIS_URL);
  const secrets = [...hidden];
  const safe: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (value !== undefined && !secrets.some((secret) => holds(value, secret))) safe[name] = value;
  }
  return safe;
}

/** A short password counts only by itself or in a URL, since it turns up in paths by chance. */
const holds = (value: string, secret: string) =>
  secret.length < SHORTEST_SECRET
    ? value === secret || value.includes(`:${secret}@`) || value.includes(`//${secret}@`)
    : value.includes(secret);
