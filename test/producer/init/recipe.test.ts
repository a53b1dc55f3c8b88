import { expect, test } from 'vitest';
import { openCheckout } from '#shared/git/checkout';
import { findRecipe } from '../../../apps/producer/src/init/recipe.ts';
import { createProject } from '../../support/project.ts';

const manifest = (more = {}) =>
  JSON.stringify({ scripts: { test: 'vitest' }, devDependencies: { vitest: '4' }, ...more });
const NODE = { 'package.json': manifest() };
const TESTS = { 'tests/test_a.py': '' };
const VENV = 'python3 -m venv .venv';
const [PIP, PYTEST] = ['.venv/bin/python -m pip install', '.venv/bin/python -m pytest'];

const CASES: [string, Record<string, string>, string[], string[]][] = [
  ['npm', { ...NODE, 'package-lock.json': '' }, ['npm ci'], ['npm test']],
  [
    'an ignored lockfile',
    { ...NODE, '.gitignore': '*-lock.json', 'package-lock.json': '' },
    ['npm install --no-package-lock'],
    ['npm test'],
  ],
  ['pnpm', { ...NODE, 'pnpm-lock.yaml': '' }, ['pnpm install --frozen-lockfile'], ['pnpm test']],
  ['Yarn 1', { ...NODE, 'yarn.lock': '' }, ['yarn install --frozen-lockfile'], ['yarn test']],
  [
    'Yarn 4',
    { 'package.json': manifest({ packageManager: 'yarn@4.1.0' }), 'yarn.lock': '' },
    ['yarn install --immutable'],
    ['yarn test'],
  ],
  ['Bun', { ...NODE, 'bun.lock': '' }, ['bun install --frozen-lockfile'], ['bun run test']],
  ["npm's placeholder, and a BOM", { 'package.json': '\uFEFF{"scripts": {"test": "echo no test specified"}}' }, [], []],
  [
    'a test script that watches',
    { 'package.json': '{"scripts": {"test": "jest --watch", "test:ci": "jest"}}' },
    [],
    ['npm run test:ci'],
  ],
  [
    'pip',
    { ...TESTS, 'requirements.txt': '', 'requirements-docs.txt': '' },
    [VENV, `${PIP} -r requirements.txt pytest`],
    [PYTEST],
  ],
  [
    'an extra',
    { ...TESTS, 'pyproject.toml': '[project.optional-dependencies]\ndev = []\ntest = []' },
    [VENV, `${PIP} -e '.[test]' pytest`],
    [PYTEST],
  ],
  [
    'setup.py',
    { ...TESTS, 'setup.py': 'setup(extras_require={"tests": ["mock"]})' },
    [VENV, `${PIP} -e '.[tests]' pytest`],
    [PYTEST],
  ],
  [
    'Django',
    { 'manage.py': '', 'app/tests.py': '', 'requirements.txt': '' },
    [VENV, `${PIP} -r requirements.txt`],
    ['.venv/bin/python manage.py test'],
  ],
  [
    'uv',
    { ...TESTS, 'uv.lock': '', 'pyproject.toml': '[dependency-groups]\ntest = ["pytest"]' },
    ['uv sync --locked --group test'],
    ['uv run pytest'],
  ],
  [
    'Poetry',
    { ...TESTS, 'pyproject.toml': '[tool.poetry.group.dev.dependencies]\npytest = "8"' },
    [expect.stringMatching(/IN_PROJECT=true poetry install$/)],
    [PYTEST],
  ],
  [
    'Go beside Rust',
    { 'go.mod': '', 'Cargo.toml': '[workspace]' },
    ['go mod download', 'cargo fetch'],
    ['go test ./...', 'cargo test --workspace'],
  ],
  [
    'projects in folders',
    { 'my api/go.mod': '', 'docs/package.json': manifest() },
    ["cd './my api' && go mod download"],
    ["cd './my api' && go test ./..."],
  ],
  ['a Makefile', { Makefile: 'test: all\n' }, [], ['make test']],
];

test.for(CASES)('%s', async ([, files, setup, validate]) => {
  const warnings: string[] = [];
  const recipe = await findRecipe(await openCheckout(createProject({ files }).root), warnings);
  expect({ ...recipe, warnings }).toMatchObject({ setup, validate, warnings: [] });
});

test('a broken manifest is named, and the other projects still count', async () => {
  const warnings: string[] = [];
  const { root } = createProject({ files: { 'package.json': '{', 'Cargo.toml': '' } });
  expect(await findRecipe(await openCheckout(root), warnings)).toMatchObject({
    validate: ['cargo test'],
    keep: ['target'],
  });
  expect(warnings).toEqual([expect.stringContaining('package.json cannot be read')]);
});
