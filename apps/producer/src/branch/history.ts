import type { Checkout } from '#shared/git/checkout';
import type { Git } from '#shared/git/git';
import { safeName } from '#shared/git/refs';
import { type CommitKind, type Completion, completionsIn, kindOf, unmarkedCompletionsIn } from '#shared/git/trailers';

export interface Commit {
  id: string;
  parent: string;
  kind: CommitKind;
  message: string;
}

/** What the user's repository records about Sluice's work for the branch that is checked out. */
export interface History {
  /** The result branch. */
  branch: string;
  tip: string | undefined;
  /** Its commits that the user's branch lacks, oldest first. */
  ahead: Commit[];
  /** Completions on the user's branch that no done mark has retired. */
  shipped: Completion[];
  /** Every attempt that the user's branch has, by any route. */
  shippedAttempts: Set<string>;
}

export const resultBranchOf = (checkout: Checkout): string => `sluice/${checkout.branch ?? 'detached'}`;

/** Holds trailers that belong to the user's branch but are in none of its commits. */
export const recordRefOf = (checkout: Checkout): string => `refs/sluice/record/${safeName(resultBranchOf(checkout))}`;

/** Reads only. */
export async function readHistory(checkout: Checkout): Promise<History> {
  const { git, head } = checkout;
  const branch = resultBranchOf(checkout);
  const sources = ['--ignore-missing', head, recordRefOf(checkout), '--'];
  const [tip, text] = await Promise.all([
    git.resolve(`refs/heads/${branch}`),
    git.text(['log', '--no-show-signature', '--format=%B', '--fixed-strings', '--grep=Sluice-', ...sources]),
  ]);
  return {
    branch,
    tip,
    ahead: tip ? await commitsBetween(git, head, tip) : [],
    shipped: unmarkedCompletionsIn(text),
    shippedAttempts: new Set(completionsIn(text).map(({ attempt }) => attempt)),
  };
}

export async function commitsBetween(git: Git, from: string, to: string): Promise<Commit[]> {
  const args = [
    'log',
    '--no-show-signature',
    '-z',
    '--first-parent',
    '--reverse',
    '--format=%H %P%n%B',
    `${from}..${to}`,
    '--',
  ];
  return (await git.entries(args)).map((entry) => {
    const lineEnd = entry.indexOf('\n');
    const [id = '', parent = '', merged] = entry.slice(0, lineEnd).split(' ');
    const message = entry.slice(lineEnd + 1);
    return { id, parent, message, kind: merged ? 'foreign' : kindOf(message) };
  });
}

export const completionsOf = (commits: readonly Commit[]): (Completion & { commit: string })[] =>
  commits
    .filter(({ kind }) => kind === 'task')
    .flatMap(({ id, message }) => completionsIn(message).map((completion) => ({ ...completion, commit: id })));

/** The completions that are on the result branch alone. */
export const unshippedOf = ({ ahead, shippedAttempts }: History) =>
  completionsOf(ahead).filter(({ attempt }) => !shippedAttempts.has(attempt));

/** The digests of the tasks that are not to be run again. */
export const completedDigests = (history: History): Set<string> =>
  new Set([...history.shipped, ...unshippedOf(history)].map(({ digest }) => digest));
