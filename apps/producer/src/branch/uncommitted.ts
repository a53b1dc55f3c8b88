import { simpleGit } from 'simple-git';
import { matchesAny } from '#shared/claims';
import type { Checkout } from '#shared/git/checkout';
import { gitEnvironment } from '#shared/git/git';
import type { RunSettings } from '#shared/settings/schema';
import { plural, someOf } from '#shared/text';

export interface WorkingState {
  /** Changed, staged and untracked files. */
  uncommitted: string[];
  /** How the branch stands to its upstream, if they differ. */
  drift: string | undefined;
}

/** simple-git throws if it is given one of these. */
const GUARDED = /^(GIT_.*|EDITOR|VISUAL|PAGER|PREFIX|SSH_ASKPASS)$/i;

export async function readWorkingState({ root }: Checkout): Promise<WorkingState> {
  const env = Object.fromEntries(Object.entries(gitEnvironment()).filter(([name]) => !GUARDED.test(name)));
  // Without that flag, `git status` rewrites the user's index.
  const git = simpleGit({ baseDir: root, binary: ['git', '--no-optional-locks'] }).env(env);
  const status = await git.status(['--no-renames']);
  const { ahead, behind, tracking } = status;
  const distances = [
    ahead > 0 && `${plural(ahead, 'commit')} ahead of`,
    behind > 0 && `${plural(behind, 'commit')} behind`,
  ];
  const drift = tracking && ahead + behind > 0 ? `${distances.filter(Boolean).join(' and ')} ${tracking}` : undefined;
  return { uncommitted: status.files.map(({ path }) => path), drift };
}

/** The uncommitted files that a claim can bring into a cycle. The others reach it in another way, or must not. */
export function takeable(
  uncommitted: readonly string[],
  settings: RunSettings,
  backlogPaths: readonly string[],
): string[] {
  const prompts = Object.values(settings.roles).flatMap((role) => role.prompt ?? []);
  const isExempt = matchesAny([
    ...backlogPaths,
    ...settings.copy,
    ...settings.keep,
    ...settings.private_paths,
    ...prompts,
    'sluice.y{a,}ml',
  ]);
  return uncommitted.filter((path) => !isExempt(path) && !path.endsWith('/'));
}

export function workingStateWarnings(drift: string | undefined, unseen: readonly string[]): string[] {
  return [
    ...(drift ? [`The run starts from the commit that you have checked out, which is ${drift}.`] : []),
    ...(unseen.length > 0
      ? [`No cycle will see these uncommitted files, since no task claims them: ${someOf(unseen, 10)}`]
      : []),
  ];
}
