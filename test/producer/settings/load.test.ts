import { writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { UserError } from '#shared/errors';
import { settingsSchema } from '#shared/settings/schema';
import { loadSettings } from '../../../apps/producer/src/settings/load.ts';
import { scratchFolder } from '../../support/child-script.ts';

function load({ file, name = 'sluice.yaml', flags = {}, env = {}, root = scratchFolder() }) {
  if (file !== undefined) writeFileSync(join(root, name), file);
  return loadSettings({ root, flags, env, cwd: '/somewhere/else' });
}
const settingsOf = async (inputs) => (await load(inputs)).settings;

async function refusal(inputs): Promise<string> {
  const error = await load(inputs).catch((reason) => reason);
  expect(error).toBeInstanceOf(UserError);
  return error.message;
}

test('a flag outranks the environment, which outranks the file', async () => {
  const settings = await settingsOf({
    file: 'repairs: 1\nconcurrency: 1\nmax_tokens: 1_000\nsandbox: no\nvalidate: [a, b]',
    env: { SLUICE_REPAIRS: '7', SLUICE_CONCURRENCY: '7', SLUICE_MAX_TOKENS: '' },
    flags: { repairs: '0', validate: ['c'], concurrency: undefined },
  });
  expect(settings).toMatchObject({ repairs: 0, concurrency: 7, max_tokens: 1000, sandbox: false, validate: ['c'] });
});

test('a path starts from the folder of whatever gave it', async () => {
  const root = scratchFolder();
  expect(await settingsOf({ root, file: 'tasks: a.md\nhome: ~/h' })).toMatchObject({
    tasks: join(root, 'a.md'),
    home: join(homedir(), 'h'),
  });
  expect(await settingsOf({ root, flags: { tasks: 'b.md' }, env: { SLUICE_HOME: '../h' } })).toMatchObject({
    tasks: '/somewhere/else/b.md',
    home: '/somewhere/h',
  });
  expect((await settingsOf({ flags: { tasks: 'github:ready' } })).tasks).toBe('github:ready');
});

describe('sluice.yaml', () => {
  test.each(['', '\n\n', '# nothing yet\n', '---\n', '\uFEFF', 'validate:\nroles:\ntasks: ~\nsandbox:\n'])(
    '%j gives the defaults',
    async (file) => expect(await settingsOf({ file })).toEqual(settingsSchema.parse({})),
  );

  test('reads the same with a byte order mark, CRLF and the name .yml', async () => {
    const file = 'setup: |\n  npm ci\n  make\nvalidate:\n  - npm test\n  -\norder: Strict\n';
    const settings = await settingsOf({ file: `\uFEFF${file.replaceAll('\n', '\r\n')}`, name: 'sluice.yml' });
    expect(settings).toMatchObject({ setup: ['npm ci\nmake'], validate: ['npm test'], order: 'strict' });
  });

  test('keeps text that looks like a number as it was written', async () => {
    const file = 'together: [[1.10, 007]]\nproject: 2024\nagents: {a: {command: [true, 1.0]}}';
    expect(await settingsOf({ file })).toMatchObject({
      together: [['1.10', '007']],
      project: '2024',
      agents: { a: { command: ['true', '1.0'] } },
    });
  });

  test('follows aliases and merge keys', async () => {
    const { roles } = await settingsOf({ file: 'roles:\n  a: &a {model: m}\n  b: {<<: *a, effort: low}' });
    expect(roles.b).toMatchObject({ model: 'm', effort: 'low' });
  });

  const laughs = Array.from({ length: 30 }, (_, n) => `k${n + 1}: &k${n + 1} [*k${n}, *k${n}, *k${n}]`).join('\n');
  test.each([
    ['#\nmax_iteration: 3', 'sluice.yaml:2: unknown setting "max_iteration". Did you mean "max_iterations"?'],
    ['Max-Cost-USD: 3', 'Did you mean "max_cost_usd"?'],
    ['roles:\n  a:\n    efort: low', 'sluice.yaml:3: unknown key in roles.a: "efort". Did you mean "effort"?'],
    ['roles:\n  a:\n    effort: huge', 'sluice.yaml:3: roles.a.effort: expected one of minimal, low'],
    ['\nmax_iterations: -1', 'sluice.yaml:2: max_iterations: expected 0 or more'],
    ['repairs: 1.5', 'repairs: expected a whole number, found 1.5.'],
    ['max_cost_usd: 1,5', 'max_cost_usd: expected a number, found "1,5".'],
    ['sandbox: maybe', 'sandbox: expected true or false, found "maybe".'],
    ['validate: true', 'validate: expected text or a list of texts, found true.'],
    ['validate:\n  - a\n  - echo a: b', 'sluice.yaml:3: validate[1]: expected text'],
    ['agents:\n  mine: {}', 'sluice.yaml:2: agents.mine.command: expected a list'],
    ['agents:\n  my agent: {command: [a]}', 'sluice.yaml:2: agents.my agent: expected a name'],
    ['private_patterns: ["("]', 'expected a regular expression'],
    ['repairs: 1\nrepairs: 2', 'sluice.yaml:2: this key is set twice'],
    ['roles:\n\ta: {}', 'sluice.yaml:2: YAML does not allow a tab'],
    ['\nprotected: [*.sql]', 'sluice.yaml:2: put a value that starts with * in quotes'],
    ['validate: ! grep TODO a.txt', 'sluice.yaml:1: put a value that starts with ! in quotes'],
    ['validate: &a [*a]', 'validate[0]: expected text'],
    ['repairs: 1\n---\nrepairs: 2', 'sluice.yaml:2: a second YAML document'],
    ['# a\u00a0b\nsetup:\u00a0npm ci', 'sluice.yaml:2: this line has a no-break space'],
    ['# a\rrepairs: x\r', 'sluice.yaml:2: repairs: expected a number'],
    ['- a', 'sluice.yaml:1: expected settings'],
    ['__proto__: {sandbox: false}', 'unknown setting "__proto__"'],
    [`k0: &k0 [a]\n${laughs}`, 'cannot expand its aliases'],
    [`validate: ${'['.repeat(40_000)}`, 'sluice.yaml:1'],
    ['#'.repeat(100_001), 'over 100 kB'],
    [Buffer.from('\uFEFFrepairs: 1', 'utf16le'), 'save it as UTF-8'],
  ])('bad file %#: the error names the place and the cause', async (file, message) => {
    expect(await refusal({ file })).toContain(message);
  });

  test('is refused beside a sluice.yml', async () => {
    const root = scratchFolder();
    await load({ root, file: '' });
    expect(await refusal({ root, file: '', name: 'sluice.yml' })).toContain('Keep one');
  });

  test('gives settings or a UserError, whatever it holds', async () => {
    const root = scratchFolder();
    const entries = fc.dictionary(fc.constantFrom(...Object.keys(settingsSchema.shape)), fc.jsonValue(), {
      maxKeys: 2,
    });
    const file = fc.oneof(
      entries.map(JSON.stringify),
      fc.string({ unit: fc.constantFrom(...'ab:-[]{}&*!|?<"\n '.split('')) }),
    );
    const property = fc.asyncProperty(file, async (text) => {
      const result = await load({ root, file: text }).catch((error) => error);
      expect(result instanceof UserError || result.settings?.roles.implementer, String(result)).toBeTruthy();
    });
    await fc.assert(property, { seed: 22, numRuns: 500 });
  });
});

describe('the environment', () => {
  test('gives lists and maps in one line', async () => {
    const env = {
      SLUICE_VALIDATE: '[ -f a,b ]',
      SLUICE_COPY: '["a", "b"]',
      SLUICE_AGENT_MIX: 'claude=1, codex=0',
      SLUICE_AGENTS: '{"mine": {"command": ["x"]}}',
      SLUICE_MAX_ITERATIONS: 'Unlimited',
    };
    expect(await settingsOf({ env })).toMatchObject({
      validate: ['[ -f a,b ]'],
      copy: ['a', 'b'],
      agent_mix: { claude: 1, codex: 0 },
      agents: { mine: { command: ['x'] } },
      max_iterations: 0,
    });
  });

  test('has a bad value for a guard ignored with a warning, and any other refused', async () => {
    const { settings, warnings } = await load({ file: 'max_cost_usd: 9', env: { SLUICE_MAX_COST_USD: '$5' } });
    expect(settings.max_cost_usd).toBe(9);
    expect(warnings).toEqual([expect.stringMatching(/^SLUICE_MAX_COST_USD: .*"\$5".* ignored/)]);
    expect(await refusal({ env: { SLUICE_SANDBOX: 'flase' } })).toContain('SLUICE_SANDBOX');
  });

  test("has a misspelt variable pointed out, but not an agent's", async () => {
    const { warnings } = await load({ env: { SLUICE_MAX_TOKEN: '5', SLUICE_ROLE: 'a', SLUICE_TASK_ID: 'b' } });
    expect(warnings).toEqual([expect.stringContaining('Did you mean SLUICE_MAX_TOKENS?')]);
  });
});

test.each([
  { flags: { redis_url: ':hunter2@host' } },
  { env: { SLUICE_REDIS_URL: 'http://:hunter2@host' } },
  { file: 'redis_url: [redis://:hunter2@host' },
  { file: 'redis_url: "redis://:hunter2@host' },
  { file: 'redis_url: "a" redis://:hunter2@host' },
  { file: 'redis_url=redis://:hunter2@host: 1' },
  { file: 'redis: redis://:hunter2@host' },
  { file: `repairs: redis://:hunter2${'2'.repeat(99)}@host` },
])('a password never shows in error %#', async (inputs) => expect(await refusal(inputs)).not.toContain('hunter2'));

describe('roles', () => {
  test.each([
    ['{}', ['implementer', 'reviewer']],
    ['{implementer: {effort: low}}', ['implementer', 'reviewer']],
    ['{planner: }', ['implementer', 'reviewer', 'planner']],
    ['{security: {}}', ['implementer', 'security']],
  ])('%s gives %j', async (roles, names) => {
    expect(Object.keys((await settingsOf({ file: `roles: ${roles}` })).roles)).toEqual(names);
  });

  test.each([
    ['{reviewer: {required: false}}', 'sluice.yaml:1: roles has no required reviewer'],
    ['{security: {when: src/auth/**}}', 'no required reviewer for all work'],
    ['{Implementor: {}}', 'Did you mean "implementer"?'],
  ])('%s is refused', async (roles, message) => expect(await refusal({ file: `roles: ${roles}` })).toContain(message));
});
