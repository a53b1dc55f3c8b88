import { UserError } from '../errors.ts';
import { Git, GitError } from './git.ts';

/** The user's repository, as it was when the command started. */
export interface Checkout {
  root: string;
  /** The git directory that all of the repository's worktrees share. */
  commonDir: string;
  head: string;
  /** undefined on a detached HEAD. */
  branch: string | undefined;
  shallow: boolean;
  git: Git;
}

export async function openCheckout(cwd: string): Promise<Checkout> {
  const here = new Git({ cwd });
  const places = ['--path-format=absolute', '--show-toplevel', '--git-common-dir', '--is-shallow-repository'];
  const output = await here.text(['rev-parse', ...places, 'HEAD', '--symbolic-full-name', 'HEAD', '--']).catch(explain);
  const [root = '', commonDir = '', shallow, head = '', ref = ''] = output.split('\n');
  const branch = ref.startsWith('refs/heads/') ? ref.slice('refs/heads/'.length) : undefined;
  return { root, commonDir, head, branch, shallow: shallow === 'true', git: new Git({ cwd: root }) };

  function explain(error: unknown): never {
    if (!(error instanceof GitError)) throw error;
    if (/not a git repository|must be run in a work tree/.test(error.message)) {
      throw new UserError(`${cwd} is not in a git repository. Run Sluice in your project, or run \`git init\` first.`);
    }
    if (error.message.includes("bad revision 'HEAD'")) {
      throw new UserError('This branch has no commit yet. Commit your project first: git add -A && git commit');
    }
    throw new UserError(error.message);
  }
}

/** The same in every full clone. */
export const firstCommitOf = (checkout: Checkout): Promise<string> =>
  checkout.git.text(['rev-list', '--first-parent', '--max-parents=0', checkout.head]);

/** "Name <email>" for Sluice's commits: the user's, if git knows it. */
export async function authorOf(checkout: Checkout): Promise<string> {
  const identity = await checkout.git.text(['var', 'GIT_AUTHOR_IDENT'], { answers: [128] });
  return identity.slice(0, identity.lastIndexOf('>') + 1) || 'Sluice <sluice@localhost>';
}
