import { expect, test } from 'vitest';
import { findGithubRepository, openOrUpdatePullRequest } from '../../../apps/producer/src/github/pull-request.ts';
import { clone, mockGithub } from './clone.ts';

const request = { head: 'sluice/main', base: 'main', title: 'One task', body: 'Closes #1' };

test("a second call updates the first pull request, and leaves others' alone", async () => {
  const github = await mockGithub();
  github.pulls.push({ ...request, number: 5, head: 'other', state: 'open' });
  const { root } = clone(github.env);
  const first = await openOrUpdatePullRequest({ root, ...request });
  const second = await openOrUpdatePullRequest({ root, ...request, body: 'Closes #2' });
  expect([first.created, second]).toEqual([true, { url: first.url, created: false }]);
  expect(github.pulls.map((pull) => pull.body)).toEqual(['Closes #1', 'Closes #2']);
});

test('a pull request that appears meanwhile is updated, also from a fork', async () => {
  const github = await mockGithub();
  github.pulls.push({ ...request, number: 5, head: 'ana:sluice/main', body: '', state: 'open' });
  github.interruptions.push({ status: 200, body: [] });
  const { root } = clone(github.env, { origin: 'git@github.com:ana/shop.git' });
  expect(await openOrUpdatePullRequest({ root, ...request })).toMatchObject({ created: false });
  expect(github.pulls).toMatchObject([{ body: 'Closes #1' }]);
});

const tokens = { GH_TOKEN: 'public-token', GH_ENTERPRISE_TOKEN: 'enterprise-token' };

test.each([
  ['git@github.com:acme/shop.git', {}, 'https://api.github.com', 'public-token'],
  ['https://ana:pw@github.com/acme/shop/', {}, 'https://api.github.com', 'public-token'],
  ['ssh://git@ssh.github.com:443/acme/shop.git', {}, 'https://api.github.com', 'public-token'],
  ['https://git.corp.test/acme/shop', {}, 'https://git.corp.test/api/v3', 'stored-token'],
  ['https://hub.test/acme/shop', { GH_HOST: 'hub.test' }, 'https://hub.test/api/v3', 'enterprise-token'],
  [
    'https://hub.test/acme/shop',
    { GH_HOST: 'hub.test', GH_ENTERPRISE_TOKEN: '' },
    'https://hub.test/api/v3',
    undefined,
  ],
  [
    'https://hub.test/acme/shop',
    { GITHUB_API_URL: 'https://hub.test/api/v3/' },
    'https://hub.test/api/v3',
    'enterprise-token',
  ],
  ['/srv/shop.git', { GITHUB_REPOSITORY: 'acme/shop' }, 'https://api.github.com', 'public-token'],
  ['https://stranger.test/a/b', { GH_REPO: 'acme/shop' }, 'https://api.github.com', 'public-token'],
])('the remote %s with %j', async (origin, env, apiUrl, token) => {
  const repository = await findGithubRepository(clone({ ...tokens, ...env }, { origin }).root);
  expect(repository).toMatchObject({ owner: 'acme', repo: 'shop', remote: 'origin', apiUrl });
  expect(repository.token()).toBe(token);
});

test('a host that only a remote names is not taken for GitHub', async () => {
  const { root } = clone(tokens, { origin: 'https://github.com.stranger.test/acme/shop' });
  await expect(findGithubRepository(root)).rejects.toThrow('No remote of this repository is on GitHub');
});

test('a token does not travel unencrypted', async () => {
  const { root } = clone({ ...tokens, GH_REPO: 'acme/shop', GITHUB_API_URL: 'http://hub.test/api/v3' });
  await expect(findGithubRepository(root)).rejects.toThrow('must start with https://');
});
