import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { type MockIssue, startGithubMock } from '../../support/github-mock.ts';
import { checkout } from '../backlog/checkout.ts';

const VARIABLES = /^(?:GH|GITHUB)_/;

/** A repository with these remotes. Nothing of this machine's login shows, and `gh` knows only git.corp.test. */
export function clone(env: Record<string, string>, remotes: Record<string, string> = {}) {
  const gh =
    '#!/bin/sh\n[ -n "$GH_ENTERPRISE_TOKEN" ] && exec echo "$GH_ENTERPRISE_TOKEN"\n[ "$4" = git.corp.test ] && echo stored-token\n';
  const folder = checkout({ 'bin/gh': gh });
  chmodSync(join(folder.root, 'bin/gh'), 0o755);
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of Object.keys(process.env)) if (VARIABLES.test(name)) vi.stubEnv(name, undefined);
  const PATH = join(folder.root, 'bin') + delimiter + process.env.PATH;
  for (const [name, value] of Object.entries({ ...env, PATH })) vi.stubEnv(name, value);
  execFileSync('git', ['init', '--quiet', folder.root]);
  for (const [name, url] of Object.entries(remotes))
    execFileSync('git', ['-C', folder.root, 'remote', 'add', name, url]);
  return folder;
}

export async function mockGithub(issues?: MockIssue[]) {
  const github = await startGithubMock(issues);
  onTestFinished(() => github[Symbol.asyncDispose]());
  return github;
}
