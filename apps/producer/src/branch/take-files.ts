import { homedir } from 'node:os';
import type { Clone } from '#shared/git/clone';
import { pathsOf } from '#shared/git/diff';
import { Git } from '#shared/git/git';
import { applyOnto } from '#shared/git/merge';
import { takenMessage } from '#shared/git/trailers';
import { createPrivacy, secretsInEnvironment } from '#shared/privacy/privacy';
import type { Work } from '#shared/protocol/work';
import type { RunSettings } from '#shared/settings/schema';
import { someOf } from '#shared/text';
import { type Commit, commitsBetween } from './history.ts';
import type { ResultBranch } from './result-branch.ts';
import { withScratchIndex } from './scratch-index.ts';
import type { UserRepository } from './user-repository.ts';

/** A commit on the tip with the user's uncommitted versions of these files. Throws, with the reason, if there can be none. */
export async function takeFiles(
  branch: ResultBranch,
  paths: string[],
  title: string,
  settings: RunSettings,
): Promise<Work | undefined> {
  const { repository, tip } = branch;
  const { clone, checkout, author } = repository;
  const takenBefore = await takenFiles(clone, await commitsBetween(clone.git, checkout.head, tip));
  const wanted = paths.filter((path) => !takenBefore.has(path));
  if (wanted.length === 0) return undefined;

  const message = takenMessage(title);
  const snapshot = await clone.commit({
    tree: await treeWithWorkingFiles(repository, wanted),
    parents: [checkout.head],
    message,
    author,
  });
  const privacy = createPrivacy({
    privatePaths: settings.private_paths,
    privatePatterns: settings.private_patterns,
    copiedFiles: [],
    secrets: secretsInEnvironment(process.env),
    homePaths: [homedir()],
  });
  const hits = await privacy.audit(await clone.changes(checkout.head, snapshot));
  if (hits.length > 0)
    throw new Error(`${someOf(hits.map(({ path, rule }) => `${path} (${rule})`))} holds private content`);

  const { tree, conflicts } = await applyOnto(clone, { base: checkout.head, commit: snapshot }, tip);
  if (conflicts.length > 0) throw new Error(`${someOf(conflicts)} conflicts with work on ${branch.name}`);
  if (tree === (await clone.treeOf(tip))) return undefined;
  return { base: tip, commit: await clone.commit({ tree, parents: [tip], message, author }) };
}

/** The user's commit with these files as they are on disk. It reads the checkout and writes only to the clone. */
export function treeWithWorkingFiles({ clone, checkout }: UserRepository, paths: readonly string[]): Promise<string> {
  const git = new Git({ cwd: checkout.root, gitDir: clone.folder, workTree: checkout.root });
  const update = ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'];
  return withScratchIndex(clone, checkout.head, (env) =>
    git.run(update, { env, input: paths.map((path) => `${path}\0`).join('') }),
  );
}

/** For each file that was taken, the commit that took it. */
export async function takenFiles(clone: Clone, commits: readonly Commit[]): Promise<Map<string, string>> {
  const taken = new Map<string, string>();
  for (const { id, parent } of commits.filter(({ kind }) => kind === 'taken')) {
    for (const path of pathsOf(await clone.changedFiles(parent, id))) taken.set(path, id);
  }
  return taken;
}
