import picomatch from 'picomatch';

/** A pattern covers what it matches as a glob, the path that it spells, and everything inside either. */
export function matchesAny(patterns: readonly string[]): (path: string) => boolean {
  const paths = new Set(patterns.map(withoutEdges));
  const globs = [...paths].filter(isGlob).map((glob) => ({ glob, start: literalStart(glob).replace(/\/$/, '') }));
  return (path) =>
    withItsFolders(path).some((one) => paths.has(one)) ||
    globs.some(({ glob, start }) => path.startsWith(start) && matcherOf(glob)(path));
}

const withItsFolders = (path: string) => [path, ...[...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))];

/** Compiling a glob costs far more than matching it, and the same few come up for every task. */
const matchers = new Map<string, (path: string) => boolean>();

function matcherOf(glob: string): (path: string) => boolean {
  const matcher = matchers.get(glob) ?? picomatch([glob, `${glob}/**`], { dot: true, nonegate: true });
  matchers.set(glob, matcher);
  return matcher;
}

/** Whether a claim names a guarded path: by spelling it, or by staying inside the pattern that guards it. */
export function namesPath(claim: readonly string[], path: string, guard: string): boolean {
  const isGuarded = matchesAny([guard]);
  return claim.map(withoutEdges).some((pattern) => isGuarded(pattern) && matchesAny([pattern])(path));
}

export const claimsOverlap = (one: readonly string[], other: readonly string[]): boolean =>
  one.some((pattern) => other.some((rival) => patternsOverlap(pattern, rival)));

/** Whether some path could match both. In doubt they overlap, which costs parallelism but never a conflict. */
export function patternsOverlap(one: string, other: string): boolean {
  if (/\{[^}]*\//.test(one) || /\{[^}]*\//.test(other)) return affixesAgree(literalStart(one), literalStart(other));
  const ours = withoutEdges(one).split('/');
  const theirs = withoutEdges(other).split('/');
  for (const [index, our] of ours.entries()) {
    const their = theirs[index];
    if (their === undefined || our === '**' || their === '**') return true;
    if (!segmentsOverlap(our, their)) return false;
  }
  return true;
}

function segmentsOverlap(one: string, other: string): boolean {
  if (one === other) return true;
  if (!isGlob(one)) return isGlob(other) && matchesAny([other])(one);
  if (!isGlob(other)) return matchesAny([one])(other);
  const [ourEnd, theirEnd] = [literalEnd(one), literalEnd(other)];
  return (
    affixesAgree(literalStart(one), literalStart(other)) && (ourEnd.endsWith(theirEnd) || theirEnd.endsWith(ourEnd))
  );
}

const affixesAgree = (one: string, other: string) => one.startsWith(other) || other.startsWith(one);
const literalStart = (glob: string) => glob.replace(/[*?[{(!@+\\].*$/s, '');
const literalEnd = (glob: string) => glob.replace(/^.*[*?\]})]/s, '');
const isGlob = (pattern: string) => /[*?[{(]/.test(pattern);

/** "./src/" and "/src" both mean "src". */
export const withoutEdges = (pattern: string): string => pattern.replace(/^\.?\/+|\/+$/g, '').replace(/^\.?$/, '**');
