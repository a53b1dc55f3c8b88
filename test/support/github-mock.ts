import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface MockIssue {
  number: number;
  title?: string;
  body?: string | null;
  labels?: string[];
  state?: 'open' | 'closed';
  isPullRequest?: boolean;
  /** Numbers in this repository, or an issue elsewhere. */
  blockedBy?: (number | { repository: string; number: number })[];
  comments?: { login: string; association: string; body: string }[];
  timesReopened?: number;
}

export interface MockPull {
  number: number;
  head: string;
  base: string;
  title: string;
  body: string;
  state: 'open' | 'closed';
}

interface Answer {
  status: number;
  body: unknown;
  headers?: Record<string, string>;
}

export type GithubMock = Awaited<ReturnType<typeof startGithubMock>>;

/** The part of GitHub's REST API that Sluice uses, for the repository acme/shop, on loopback. */
export async function startGithubMock(issues: MockIssue[] = []) {
  const token = 'made-up-token';
  const pulls: MockPull[] = [];
  const requests: { method: string; path: string; authorization?: string; time: number }[] = [];
  /** Each is sent in place of one answer, in order. undefined lets a request through. */
  const interruptions: (Answer | undefined)[] = [];

  const server = createServer((request, response) => void serve(request, response));
  async function serve(request: IncomingMessage, response) {
    const { method = '', url: path = '', headers } = request;
    requests.push({ method, path, authorization: headers.authorization, time: Date.now() });
    const answer = interruptions.shift() ?? route(request, JSON.parse((await text(request)) || '{}'));
    response.writeHead(answer.status, { 'content-type': 'application/json', ...answer.headers });
    response.end(JSON.stringify(answer.body));
  }
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const refusal = (status: number, message: string, more = {}): Answer => ({ status, body: { message, ...more } });

  function route(request: IncomingMessage, sent: MockPull): Answer {
    if (request.headers.authorization?.split(' ')[1] !== token) return refusal(401, 'Bad credentials');
    const address = new URL(request.url ?? '', url);
    const [, kind, number, below = ''] =
      /^\/repos\/acme\/shop\/(issues|pulls)(?:\/(\d+)(.*))?$/.exec(address.pathname) ?? [];
    if (kind === 'pulls') return routePulls(request.method, address, Number(number), sent);
    if (kind !== 'issues' || request.method !== 'GET') return refusal(404, 'Not Found');
    if (!number) {
      const state = address.searchParams.get('state') ?? 'open';
      const labels = address.searchParams.get('labels')?.split(',') ?? [];
      const found = issues
        .filter((issue) => labels.every((label) => issue.labels?.includes(label)))
        .filter((issue) => state === 'all' || state === (issue.state ?? 'open'))
        .sort((one, other) => (one.number - other.number) * (address.searchParams.get('direction') === 'asc' ? 1 : -1));
      return page(
        address,
        found.map((issue) => issueJson(issue)),
      );
    }
    const issue = issues.find((other) => other.number === Number(number));
    if (!issue) return refusal(404, 'Not Found');
    const lists: Record<string, unknown[]> = {
      '/dependencies/blocked_by': (issue.blockedBy ?? []).map((blocker) =>
        typeof blocker === 'number'
          ? issueJson(issues.find((other) => other.number === blocker)!)
          : issueJson(blocker, blocker.repository),
      ),
      '/comments': (issue.comments ?? []).map(({ login, association, body }) => ({
        user: { login },
        author_association: association,
        body,
      })),
      '/events': Array.from({ length: issue.timesReopened ?? 0 }).flatMap(() => [
        { event: 'closed' },
        { event: 'reopened' },
      ]),
    };
    if (below === '') return { status: 200, body: issueJson(issue) };
    return lists[below] ? page(address, lists[below]) : refusal(404, 'Not Found');
  }

  function routePulls(method: string | undefined, address: URL, number: number, sent: MockPull): Answer {
    const open = pulls.filter((pull) => pull.state === 'open');
    const withOwner = (head: string) => (head.includes(':') ? head : `acme:${head}`);
    if (method === 'GET') {
      // GitHub ignores a head that does not name its owner.
      const head = address.searchParams.get('head') ?? '';
      return page(address, open.filter((pull) => !head.includes(':') || withOwner(pull.head) === head).map(pullJson));
    }
    const invalid = (message: string) => refusal(422, 'Validation Failed', { errors: [{ message }] });
    if (sent.body?.length > 65_536) return invalid('body is too long (maximum is 65536 characters)');
    if (method === 'PATCH') {
      const pull = pulls.find((other) => other.number === number);
      return pull ? { status: 200, body: pullJson(Object.assign(pull, sent)) } : refusal(404, 'Not Found');
    }
    if (open.some((pull) => withOwner(pull.head) === withOwner(sent.head) && pull.base === sent.base)) {
      return invalid(`A pull request already exists for ${withOwner(sent.head)}.`);
    }
    const pull: MockPull = { ...sent, number: 9001 + pulls.length, state: 'open' };
    pulls.push(pull);
    return { status: 201, body: pullJson(pull) };
  }

  const pullJson = (pull: MockPull) => ({
    ...pull,
    head: { ref: pull.head },
    base: { ref: pull.base },
    html_url: `${url}/acme/shop/pull/${pull.number}`,
  });

  const issueJson = (issue: MockIssue, repository = 'acme/shop') => ({
    number: issue.number,
    title: issue.title ?? `Issue ${issue.number}`,
    body: issue.body ?? null,
    user: { login: 'reporter' },
    labels: (issue.labels ?? []).map((name) => ({ name })),
    state: issue.state ?? 'open',
    state_reason: issue.state === 'closed' ? 'completed' : issue.timesReopened ? 'reopened' : null,
    updated_at: new Date(Date.UTC(2030, 0, 1 + (issue.timesReopened ?? 0))).toISOString(),
    html_url: `${url}/${repository}/issues/${issue.number}`,
    repository_url: `${url}/repos/${repository}`,
    comments: issue.comments?.length ?? 0,
    issue_dependencies_summary: { total_blocked_by: issue.blockedBy?.length ?? 0 },
    ...(issue.isPullRequest && { pull_request: { url: `${url}/repos/${repository}/pulls/${issue.number}` } }),
  });

  return {
    url,
    issues,
    pulls,
    requests,
    interruptions,
    /** What points Sluice at this mock. */
    env: { GITHUB_API_URL: url, GH_TOKEN: token, GH_REPO: 'acme/shop' },
    async [Symbol.asyncDispose]() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

function page(address: URL, items: unknown[]): Answer {
  const size = Math.min(100, Number(address.searchParams.get('per_page') ?? 30));
  const number = Number(address.searchParams.get('page') ?? 1);
  const next = new URL(address);
  next.searchParams.set('page', String(number + 1));
  return {
    status: 200,
    body: items.slice((number - 1) * size, number * size),
    headers: number * size < items.length ? { link: `<${next.href}>; rel="next"` } : {},
  };
}

export const rateLimited = (resetInSeconds: number): Answer => ({
  status: 403,
  body: { message: 'API rate limit exceeded' },
  headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(Math.ceil(Date.now() / 1000) + resetInSeconds) },
});

export const secondaryRateLimited = (seconds: number): Answer => ({
  status: 429,
  body: { message: 'You have exceeded a secondary rate limit.' },
  headers: { 'retry-after': String(seconds) },
});
