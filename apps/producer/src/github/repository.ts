import { UserError } from '#shared/errors';
import { Git } from '#shared/git/git';
import { type GithubHost, githubHost, isPublicHost } from './host.ts';

export interface GithubRepository extends GithubHost {
  owner: string;
  repo: string;
  /** The git remote to push to. undefined if the checkout has none. */
  remote: string | undefined;
  /** Who owns that remote: another owner if it is a fork. */
  headOwner: string;
}

interface Address {
  host?: string | undefined;
  owner: string;
  repo: string;
}

/** GH_REPO, or else the first remote on GitHub with origin first, or else GITHUB_REPOSITORY. */
export async function findGithubRepository(root: string): Promise<GithubRepository> {
  const remotes = await remotesOf(root);
  const onGithub = await firstOnGithub(remotes);
  const named = addressIn('GH_REPO') ?? (onGithub ? undefined : addressIn('GITHUB_REPOSITORY'));
  const address = named ?? onGithub?.address;
  if (!address) {
    throw new UserError(
      'No remote of this repository is on GitHub. Add one, or set GH_REPO=owner/name. ' +
        'For GitHub Enterprise, run `gh auth login --hostname HOST` or set GITHUB_API_URL.',
    );
  }
  const hostName = address.host ?? onGithub?.address.host ?? (process.env.GH_HOST || 'github.com');
  return {
    ...(onGithub && !named?.host ? onGithub.host : await githubHost(hostName, { isNamed: true })),
    owner: address.owner,
    repo: address.repo,
    remote: (onGithub ?? remotes[0])?.name,
    headOwner: (onGithub?.address ?? address).owner,
  };
}

/** Each URL as it is written, then as insteadOf rewrites it: either may be the one that names GitHub. */
async function remotesOf(root: string): Promise<{ name: string; url: string }[]> {
  const git = new Git({ cwd: root });
  const [written, rewritten] = await Promise.all([
    git.text(['config', '--get-regexp', String.raw`^remote\..*\.url$`], { answers: [1] }),
    git.text(['remote', '--verbose']),
  ]);
  return [...written.matchAll(/^remote\.(\S+)\.url (.+)$/gm), ...rewritten.matchAll(/^(\S+)\t(.+) \(fetch\)/gm)]
    .map(([, name = '', url = '']) => ({ name, url }))
    .sort((one, other) => Number(other.name === 'origin') - Number(one.name === 'origin'));
}

async function firstOnGithub(remotes: { name: string; url: string }[]) {
  for (const { name, url } of remotes) {
    const [, urlHost, scpHost, owner, repo] =
      /^(?:(?:https?|ssh|git):\/\/(?:[^/]*@)?([\w.-]+)(?::\d+)?\/|(?:[^@/]+@)?([\w.-]+):\/?)([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/.exec(
        url,
      ) ?? [];
    const hostName = (urlHost ?? scpHost)?.toLowerCase().replace(/^(?:ssh|www)\.(?=github\.com$)/, '');
    if (!hostName || !owner || !repo) continue;
    const { GH_HOST, GITHUB_API_URL = '' } = process.env;
    const isNamed = isPublicHost(hostName) || [GH_HOST, URL.parse(GITHUB_API_URL)?.hostname].includes(hostName);
    if (!isNamed && GITHUB_API_URL) continue;
    const host = await githubHost(hostName, { isNamed });
    if (isNamed || host.token()) return { name, host, address: { host: hostName, owner, repo } };
  }
  return undefined;
}

function addressIn(variable: string): Address | undefined {
  const value = process.env[variable];
  if (!value) return undefined;
  const [, host, owner, repo] = /^(?:(?:https:\/\/)?([\w.-]+)\/)?([\w.-]+)\/([\w.-]+?)(?:\.git)?$/.exec(value) ?? [];
  if (!owner || !repo) throw new UserError(`${variable} must look like owner/name.`);
  return { host: host?.toLowerCase(), owner, repo };
}
