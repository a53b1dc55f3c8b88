import { Octokit } from '@octokit/core';
import { paginateRest } from '@octokit/plugin-paginate-rest';
import { throttling } from '@octokit/plugin-throttling';
import { messageOf, UserError } from '#shared/errors';
import { head, oneLine } from '#shared/text';
import type { GithubRepository } from './repository.ts';

const Client = Octokit.plugin(paginateRest, throttling);
export type GithubClient = InstanceType<typeof Client>;

const LONGEST_WAIT_SECONDS = 15 * 60;
const MOST_RETRIES = 5;

/** Runs requests against one repository. What GitHub refuses becomes an error that says what to do. */
export async function withGithub<Result>(
  repository: GithubRepository,
  use: (client: GithubClient) => Promise<Result>,
): Promise<Result> {
  const { origin } = new URL(repository.apiUrl);
  let refusedWait: number | undefined;
  const waitOut = (seconds: number, _options: unknown, _client: unknown, retries: number) => {
    if (seconds > LONGEST_WAIT_SECONDS || retries >= MOST_RETRIES) {
      refusedWait = seconds;
      return false;
    }
    if (seconds > 5) process.stderr.write(`GitHub's rate limit is reached. Waiting ${seconds} s.\n`);
    return true;
  };
  const client = new Client({
    baseUrl: repository.apiUrl,
    auth: repository.token(),
    userAgent: 'sluice',
    throttle: { onRateLimit: waitOut, onSecondaryRateLimit: waitOut },
  });
  // The next page's address comes from the server, and the token would go with it.
  client.hook.before('request', (options) => {
    const target = new URL(options.url, origin).origin;
    if (target !== origin) throw new UserError(`${origin} pointed to another host, ${target}. Check GITHUB_API_URL.`);
  });
  try {
    return await use(client);
  } catch (error) {
    throw statusOf(error) === undefined ? error : new UserError(explain(error, repository, refusedWait));
  }
}

export const statusOf = (error: unknown): number | undefined =>
  error instanceof Error && 'status' in error ? Number(error.status) : undefined;

function explain(error: unknown, repository: GithubRepository, refusedWait: number | undefined): string {
  const name = `${repository.owner}/${repository.repo}`;
  const status = statusOf(error) ?? 0;
  const said = head(oneLine(messageOf(error)), 300);
  const logIn = 'Run `gh auth login` or set GH_TOKEN.';
  if (refusedWait !== undefined) {
    const fix = repository.token() ? '' : ` The limit is higher with a login. ${logIn}`;
    return `GitHub's rate limit is used up. Try again in ${Math.ceil(refusedWait / 60)} min.${fix}`;
  }
  if (status >= 500) return `No answer from GitHub at ${repository.apiUrl} (${said}). Check the network and try again.`;
  if (![401, 403, 404].includes(status)) return `GitHub refused a request for ${name}: ${said}`;
  if (!repository.token()) return `GitHub needs a login for ${name} (${said}). ${logIn}`;
  return `GitHub refused access to ${name} (${said}). Check the name, and that the token is valid and may use it. ${logIn}`;
}
