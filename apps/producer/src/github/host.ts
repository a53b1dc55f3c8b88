import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { UserError } from '#shared/errors';
import { safeForChildren } from '#shared/privacy/child-environment';

export interface GithubHost {
  apiUrl: string;
  /** A function, so that logging a repository never shows it. */
  token(): string | undefined;
}

const PUBLIC_TOKENS = ['GH_TOKEN', 'GITHUB_TOKEN'];
const ENTERPRISE_TOKENS = ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'];

export const isPublicHost = (host: string): boolean => host === 'github.com' || host.endsWith('.ghe.com');

/**
 * Where a host's API is, and the token that is meant for it. A host that only a remote's URL names could be anyone's,
 * so it gets no token from the environment: only a login that gh keeps for that very host.
 */
export async function githubHost(name: string, { isNamed }: { isNamed: boolean }): Promise<GithubHost> {
  const given = process.env.GITHUB_API_URL;
  const api = checked(given || (isPublicHost(name) ? `https://api.${name}` : `https://${name}/api/v3`));
  const withoutApi = api.host.replace(/^api\./, '');
  const isPublic = isPublicHost(withoutApi);
  const variables = isPublic ? PUBLIC_TOKENS : [...ENTERPRISE_TOKENS, ...(given ? PUBLIC_TOKENS : [])];
  const fromEnvironment = isNamed
    ? variables.map((variable) => process.env[variable]?.trim()).find(Boolean)
    : undefined;
  const token = fromEnvironment ?? (await storedToken(isPublic ? withoutApi : api.host));
  return { apiUrl: api.href.replace(/\/+$/, ''), token: () => token };
}

function checked(address: string): URL {
  const url = URL.parse(address);
  const isLoopback = /^(?:localhost|127\.\d+\.\d+\.\d+|\[::1\])$/.test(url?.hostname ?? '');
  if (url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback)) return url;
  throw new UserError('GITHUB_API_URL must start with https://, such as https://github.example.com/api/v3.');
}

/** gh would answer with a token from the environment, whatever the host. */
async function storedToken(host: string): Promise<string | undefined> {
  const hidden = Object.fromEntries([...PUBLIC_TOKENS, ...ENTERPRISE_TOKENS].map((name) => [name, undefined]));
  const env = safeForChildren({ ...process.env, ...hidden });
  return promisify(execFile)('gh', ['auth', 'token', '--hostname', host], { env }).then(
    ({ stdout }) => stdout.trim() || undefined,
    () => undefined,
  );
}
