import { UserError } from '#shared/errors';
import { Git } from '#shared/git/git';
import { oneLine } from '#shared/text';

/** Returns git's version. 2.38 brought `merge-tree --write-tree`, which every landing uses. */
export async function requireGit(): Promise<string> {
  const version = oneLine(await new Git({ cwd: process.cwd() }).text(['version'])).replace(/^git version /, '');
  const [major = 0, minor = 0] = version.split('.').map(Number);
  if (major > 2 || (major === 2 && minor >= 38)) return version;
  throw new UserError(`Sluice needs git 2.38 or later, and the git on PATH is ${version}. Install a newer one.`);
}
