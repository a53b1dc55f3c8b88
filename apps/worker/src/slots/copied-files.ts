import { copyFileSync, existsSync, lstatSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '#shared/errors';
import type { Checkout } from '#shared/git/checkout';

const MOST_COPIED_FILES = 2000;

/** The untracked files that `copy` names, and the ignored ones that `.worktreeinclude` does. */
export async function listCopiedFiles(checkout: Checkout, patterns: readonly string[]): Promise<string[]> {
  const pathspecs = patterns.flatMap((pattern) => [`:(glob)${pattern}`, `:(glob)${pattern}/**`]);
  const named =
    patterns.length > 0 ? await checkout.git.entries(['ls-files', '-z', '--others', '--', ...pathspecs]) : [];
  const files = [...new Set([...named, ...(await listWorktreeIncludes(checkout))])];
  if (files.length > MOST_COPIED_FILES) {
    const found = `\`copy\` and .worktreeinclude name ${files.length} files, and the limit is ${MOST_COPIED_FILES}`;
    throw new UserError(`${found}. Have \`setup\` make large folders such as node_modules.`);
  }
  return files.filter((file) => statSync(join(checkout.root, file), { throwIfNoEntry: false })?.isFile());
}

async function listWorktreeIncludes({ root, git }: Checkout): Promise<string[]> {
  if (!existsSync(join(root, '.worktreeinclude'))) return [];
  const { stdout } = await git.run(['ls-files', '-z', '--others', '--ignored', '--exclude-from=.worktreeinclude']);
  return git.entries(['check-ignore', '-z', '--stdin'], { input: stdout, answers: [1] });
}

export function copyFiles(files: readonly string[], from: string, to: string): void {
  for (const file of files.filter((name) => existsSync(join(from, name)))) {
    let target = to;
    for (const name of file.split('/')) {
      mkdirSync(target, { recursive: true });
      target = join(target, name);
      // A link that a lane left on the way would send the copy out of the slot.
      if (lstatSync(target, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(target);
    }
    rmSync(target, { recursive: true, force: true });
    copyFileSync(join(from, file), target);
  }
}
