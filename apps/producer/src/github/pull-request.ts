import { statusOf, withGithub } from './client.ts';
import { findGithubRepository } from './repository.ts';

export { findGithubRepository, type GithubRepository } from './repository.ts';

export interface PullRequest {
  root: string;
  /** The branch that was pushed, and the one to merge it into. */
  head: string;
  base: string;
  title: string;
  body: string;
}

/** A branch has at most one open pull request of ours, even if a person has given it another base. */
export async function openOrUpdatePullRequest({
  root,
  head,
  base,
  title,
  body,
}: PullRequest): Promise<{ url: string; created: boolean }> {
  const repository = await findGithubRepository(root);
  const { owner, repo, headOwner } = repository;
  return withGithub(repository, async (client) => {
    async function update() {
      const query = { owner, repo, head: `${headOwner}:${head}`, state: 'open' } as const;
      const { data: open } = await client.request('GET /repos/{owner}/{repo}/pulls', query);
      const own = open.find((pull) => pull.base.ref === base) ?? open[0];
      if (!own) return undefined;
      await client.request('PATCH /repos/{owner}/{repo}/pulls/{pull_number}', {
        owner,
        repo,
        pull_number: own.number,
        title,
        body,
      });
      return { url: own.html_url, created: false };
    }

    const updated = await update();
    if (updated) return updated;
    try {
      const source = headOwner === owner ? head : `${headOwner}:${head}`;
      const { data } = await client.request('POST /repos/{owner}/{repo}/pulls', {
        owner,
        repo,
        head: source,
        base,
        title,
        body,
      });
      return { url: data.html_url, created: true };
    } catch (error) {
      // Someone may have opened it since we looked.
      const openedMeanwhile = statusOf(error) === 422 ? await update() : undefined;
      if (!openedMeanwhile) throw error;
      return openedMeanwhile;
    }
  });
}
