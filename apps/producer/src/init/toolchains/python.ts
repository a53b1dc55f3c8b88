import { parse } from 'smol-toml';
import { z } from 'zod';
import { shellWord } from '#shared/text';
import type { Folder, Recipe, Toolchain } from './toolchain.ts';

const table = z.record(z.string(), z.unknown());
const pyprojectSchema = z.object({
  'build-system': table.optional(),
  project: z.object({ 'optional-dependencies': table.default({}) }).optional(),
  'dependency-groups': table.default({}),
  tool: table.default({}),
});
type Pyproject = z.infer<typeof pyprojectSchema>;

const FOR_TESTS = ['test', 'tests', 'testing', 'dev'];
const REQUIREMENTS = /^(requirements([-_./](base|dev|tests?|testing))?|(dev|tests?)[-_/]requirements)\.txt$/;
const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test|tests)\.py$/;
const PYTHON = '.venv/bin/python';

/**
 * The environment always lives in the slot. One that is shared, or the user's own, would import the code of another
 * checkout, and the sandbox could not write it.
 */
export const python: Toolchain = (folder) => {
  const requirements = folder.files.filter((path) => REQUIREMENTS.test(path));
  if (!folder.has('pyproject.toml') && !folder.has('setup.py') && requirements.length === 0) return undefined;
  const pyproject = pyprojectSchema.parse(parse(folder.read('pyproject.toml')));
  const recipe =
    folder.has('poetry.lock') || ('poetry' in pyproject.tool && !folder.has('uv.lock'))
      ? withPoetry(folder, pyproject)
      : folder.has('uv.lock') || 'uv' in pyproject.tool
        ? withUv(folder, pyproject)
        : withPip(folder, pyproject, requirements);
  const hasTests = folder.files.some((path) => TEST_FILE.test(path));
  return { ...recipe, validate: hasTests ? recipe.validate : [] };
};

function withUv(folder: Folder, pyproject: Pyproject): Recipe {
  const flags = [
    ...(folder.has('uv.lock') ? ['--locked'] : []),
    ...forTests(pyproject.project?.['optional-dependencies']).map((name) => `--extra ${name}`),
    ...forTests(pyproject['dependency-groups']).flatMap((name) => (name === 'dev' ? [] : `--group ${name}`)),
  ];
  const test = testArguments(folder);
  const pytest = declaresPytest(folder) ? 'pytest' : '--with pytest python -m pytest';
  return {
    setup: [['uv sync', ...flags].join(' ')],
    validate: [`uv run ${test === PYTEST ? pytest : `python ${test}`}`],
    keep: [],
  };
}

function withPoetry(folder: Folder, pyproject: Pyproject): Recipe {
  const extras = forTests(pyproject.project?.['optional-dependencies']).map((name) => ` --extras ${name}`);
  const test = testArguments(folder);
  return {
    setup: [
      `unset VIRTUAL_ENV CONDA_PREFIX && POETRY_VIRTUALENVS_IN_PROJECT=true poetry install${extras.join('')}`,
      ...(test === PYTEST && !declaresPytest(folder) ? [`${PYTHON} -m pip install pytest`] : []),
    ],
    validate: [`${PYTHON} ${test}`],
    keep: [],
  };
}

function withPip(folder: Folder, pyproject: Pyproject, requirements: string[]): Recipe {
  const isPackage = folder.has('setup.py') || Boolean(pyproject.project ?? pyproject['build-system']);
  // One extra is enough, and `dev` tends to bring much that tests do not need.
  const [extra] = [...forTests(pyproject.project?.['optional-dependencies']), ...setuptoolsExtras(folder)];
  const [group] = forTests(pyproject['dependency-groups']);
  const test = testArguments(folder);
  const wanted = [
    ...requirements.flatMap((path) => ['-r', path]),
    ...(isPackage ? ['-e', extra ? `.[${extra}]` : '.'] : []),
    ...(group ? ['--group', group] : []),
    ...(test === PYTEST ? ['pytest'] : []),
  ];
  return {
    setup: [
      // `--group` needs pip 25.1.
      group ? 'python3 -m venv --upgrade-deps .venv' : 'python3 -m venv .venv',
      ...(wanted.length > 0 ? [`${PYTHON} -m pip install ${wanted.map(shellWord).join(' ')}`] : []),
    ],
    validate: [`${PYTHON} ${test}`],
    keep: [],
  };
}

/** It runs unittest's tests too, and fails when it finds none. */
const PYTEST = '-m pytest';

const testArguments = (folder: Folder): string =>
  folder.has('manage.py') && !declaresPytest(folder) ? 'manage.py test' : PYTEST;

const declaresPytest = (folder: Folder): boolean =>
  folder.files
    .filter((path) => REQUIREMENTS.test(path) || path === 'pyproject.toml')
    .some((path) => /(^|["'])pytest\b/m.test(folder.read(path)));

const forTests = (groups: Record<string, unknown> = {}): string[] => FOR_TESTS.filter((name) => name in groups);

function setuptoolsExtras(folder: Folder): string[] {
  const declared = /extras_require[^]*/i.exec(folder.read('setup.py') + folder.read('setup.cfg'))?.[0] ?? '';
  return FOR_TESTS.filter((name) => new RegExp(`["']${name}["']\\s*:|^${name}\\s*=`, 'm').test(declared));
}
