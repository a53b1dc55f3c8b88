import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Checkout } from '#shared/git/checkout';
import type { Finding } from './examination.ts';

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];
/** They show that the project wants hooks, also in a clone where none is installed. */
const HOOK_MANAGERS = ['.husky', '.pre-commit-config.yaml', 'lefthook.yml', '.lefthook.yml'];

/** Says what the user's own commits go through, and Sluice's do not. */
export async function checkHooks(checkout: Checkout): Promise<Finding> {
  const [folder, signs] = await Promise.all([
    hooksFolder(checkout),
    checkout.git.text(['config', '--type=bool', 'commit.gpgSign'], { answers: [1] }),
  ]);
  const hooks = [
    ...COMMIT_HOOKS.filter((name) => existsSync(join(folder, name))),
    ...HOOK_MANAGERS.filter((name) => existsSync(join(checkout.root, name))),
  ];
  const warnings = [
    hooks.length > 0 && `Sluice's commits run no hooks (${hooks.join(', ')}). Put those checks in \`validate\`.`,
    signs === 'true' &&
      "Sluice's commits are not signed, although commit.gpgSign is on. Where signatures are required, use `sluice ship --pr` and squash.",
  ].filter((warning) => warning !== false);
  return { detail: warnings.length > 0 ? '' : 'No hooks or signing to miss', warnings };
}

async function hooksFolder({ git, root, commonDir }: Checkout): Promise<string> {
  const query = ['config', '--show-scope', '--type=path', '--get-all', 'core.hooksPath'];
  // Sluice's own git turns hooks off on its command line.
  const configured = (await git.text(query)).split('\n').findLast((line) => !line.startsWith('command\t'));
  return configured ? resolve(root, configured.slice(configured.indexOf('\t') + 1)) : join(commonDir, 'hooks');
}
