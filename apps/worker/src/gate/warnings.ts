import { matchesAny } from '#shared/claims';
import type { FileChange } from '#shared/git/diff';
import { someOf } from '#shared/text';

const isTest = matchesAny([
  '**/{test,tests,spec,specs,__tests__}/**',
  '**/*[._]{test,spec}.*',
  '**/test_*',
  '**/*Test.*',
]);

const isCheckConfiguration = matchesAny([
  '.github/workflows',
  '.{ci,circleci,gitlab-ci.yml,pre-commit-config.yaml}',
  '**/{vitest,vite,jest,playwright,eslint}.config.*',
  '**/.{eslintrc,oxlintrc,mocharc,golangci,flake8,coveragerc}*',
  '**/{tsconfig*.json,biome.json,pytest.ini,tox.ini,mypy.ini,ruff.toml,conftest.py,Makefile}',
]);

const CHECK_LINE_IN_MANIFEST = /^-\s*"(pre|post)?(test|lint|check|typecheck)[\w:-]*"\s*:|\[tool\.(pytest|ruff|mypy)/m;
const TEST_CASE = /\b(?:it|test)(?:\.\w+)?\s*\(|\bdef test_|\bfunc Test|#\[test\]|@Test\b/;
const SKIP_MARK =
  /\b(?:it|test|describe)\.(?:skip|only|todo)\b|\bx(?:it|describe)\(|mark\.(?:skip|xfail)|\bt\.Skip\(|#\[ignore|@Disabled\b/;

/** Changes that can turn a check green without making the code right. Reviewers and the report point them out. */
export function warningsAbout(changes: readonly FileChange[], commands: readonly string[]): string[] {
  const named = new Set(commands.flatMap((line) => line.split(/\s+/)).map((word) => word.replace(/^\.\//, '')));
  const editsChecks = ({ path, patch }: FileChange) =>
    named.has(path) ||
    isCheckConfiguration(path) ||
    (/(package\.json|pyproject\.toml)$/.test(path) && CHECK_LINE_IN_MANIFEST.test(patch));
  const kinds: [string, (change: FileChange) => boolean][] = [
    [
      'deletes tests',
      ({ path, from, deleted }) => (deleted ? isTest(path) : from !== undefined && isTest(from) && !isTest(path)),
    ],
    ['removes test cases from', ({ path, patch }) => isTest(path) && countCases(patch, '-') > countCases(patch, '+')],
    ['skips tests in', ({ path, addedText }) => isTest(path) && SKIP_MARK.test(addedText)],
    ['edits the configuration of checks', editsChecks],
  ];
  return kinds.flatMap(([what, applies]) => {
    const paths = changes.filter(applies).map(({ path }) => path);
    return paths.length > 0 ? [`It ${what}: ${someOf(paths, 10)}`] : [];
  });
}

const countCases = (patch: string, sign: string) =>
  patch.split('\n').filter((line) => line.startsWith(sign) && TEST_CASE.test(line)).length;
