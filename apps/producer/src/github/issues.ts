import { z } from 'zod';
import { type GithubClient, statusOf, withGithub } from './client.ts';
import { findGithubRepository } from './repository.ts';

const authored = z.object({
  body: z.string().nullish(),
  user: z.object({ login: z.string() }).nullish(),
  author_association: z.string().optional(),
});

const issueSchema = authored.extend({
  number: z.number(),
  title: z.string(),
  state: z.string(),
  state_reason: z.string().nullish(),
  html_url: z.string().optional(),
  repository_url: z.string().optional(),
  updated_at: z.string().optional(),
  comments: z.number().default(0),
  pull_request: z.unknown().optional(),
  issue_dependencies_summary: z.object({ total_blocked_by: z.number().optional() }).nullish(),
  sub_issues_summary: z.object({ total: z.number(), completed: z.number() }).nullish(),
});
type ListedIssue = z.output<typeof issueSchema>;

interface History {
  /** Only those of its author and of the repository's people: anyone else could be writing to the agent. */
  remarks: string[];
  timesReopened: number;
}

export interface Issue extends ListedIssue, History {
  /** "12" for an issue of this repository, "owner/name#12" for another's. */
  openBlockers: string[];
}

interface Session {
  client: GithubClient;
  /** "/repos/owner/name/issues" */
  path: string;
}

/** A drain reads the backlog again and again, and an issue's history changes only with its updated_at. */
const histories = new Map<string, { version: string; history: History }>();

/** Every issue with the label, the oldest first. Only open ones are looked into. */
export async function labelledIssues(root: string, label: string): Promise<{ repository: string; issues: Issue[] }> {
  const repository = await findGithubRepository(root);
  const name = `${repository.owner}/${repository.repo}`;
  return withGithub(repository, async (client) => {
    const session = { client, path: `/repos/${name}/issues` };
    const listed = await allOf(session, '', issueSchema, {
      labels: label,
      state: 'all',
      sort: 'created',
      direction: 'asc',
    });
    const known = new Map(listed.filter((issue) => !issue.pull_request).map((issue) => [issue.number, issue]));
    const issues = await Promise.all(
      [...known.values()].map(async (issue): Promise<Issue> => {
        if (issue.state !== 'open') return { ...issue, remarks: [], timesReopened: 0, openBlockers: [] };
        const [history, openBlockers] = await Promise.all([
          historyOf(session, issue),
          openBlockersOf(session, issue, known),
        ]);
        return { ...issue, ...history, openBlockers };
      }),
    );
    return { repository: name, issues };
  });
}

async function allOf<Item>(
  { client, path }: Session,
  below: string,
  schema: z.ZodType<Item>,
  query = {},
): Promise<Item[]> {
  return z.array(schema).parse(await client.paginate(`GET ${path}${below}`, { ...query, per_page: 100 }));
}

async function historyOf(session: Session, issue: ListedIssue): Promise<History> {
  const key = `${session.path}/${issue.number}`;
  const version = JSON.stringify([issue.html_url, issue.updated_at, issue.comments, issue.state_reason]);
  const kept = histories.get(key);
  if (issue.updated_at && kept?.version === version) return kept.history;
  const comments = issue.comments > 0 ? await allOf(session, `/${issue.number}/comments`, authored) : [];
  const events =
    issue.state_reason === 'reopened'
      ? await allOf(session, `/${issue.number}/events`, z.object({ event: z.string() })).catch(unlessAbsent)
      : undefined;
  const history = {
    remarks: comments
      .filter(
        ({ user, author_association = '' }) =>
          (user && user.login === issue.user?.login) || /^(?:OWNER|MEMBER|COLLABORATOR)$/.test(author_association),
      )
      .map(({ user, body }) => `### Comment by ${user?.login}\n\n${body ?? ''}`),
    timesReopened: events ? Math.max(1, events.filter(({ event }) => event === 'reopened').length) : 0,
  };
  histories.set(key, { version, history });
  return history;
}

/** GitHub's own blocked-by links, and lines such as "Depends on #12" in the issue's text. */
async function openBlockersOf(
  session: Session,
  issue: ListedIssue,
  known: Map<number, ListedIssue>,
): Promise<string[]> {
  const linked =
    issue.issue_dependencies_summary?.total_blocked_by === 0
      ? []
      : await allOf(session, `/${issue.number}/dependencies/blocked_by`, issueSchema).catch((error: unknown) => {
          // Older servers have no such links.
          if (issue.issue_dependencies_summary) throw error;
          return unlessAbsent(error);
        });
  const lines = issue.body?.match(/^[^\w\n]*(?:depends on|blocked by)[:*_ ]+(?:#\d+|[, &]|and)+/gim) ?? [];
  const numbers = lines.flatMap((line) => line.match(/\d+/g) ?? []).map(Number);
  const mentioned = await Promise.all(
    [...new Set(numbers)].map(
      async (number) =>
        known.get(number) ??
        session.client
          .request(`GET ${session.path}/${number}`)
          .then(({ data }) => issueSchema.parse(data), unlessAbsent),
    ),
  );
  return [...linked, ...mentioned.flat()]
    .filter((blocker) => blocker.state === 'open')
    .map(({ number, repository_url = issue.repository_url }) =>
      repository_url === issue.repository_url ? String(number) : `${repository_url?.split('/repos/').at(-1)}#${number}`,
    );
}

function unlessAbsent(error: unknown): never[] {
  if ([404, 410].includes(statusOf(error) ?? 0)) return [];
  throw error;
}
