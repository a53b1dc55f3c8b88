import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { secretsInFile } from '#shared/privacy/copied-secrets';
import { type PrivacyOptions, secretsInEnvironment } from '#shared/privacy/privacy';
import { bodyOf, githubToken, noise, privacyWith, privateKey } from './made-up-secrets.ts';

const audit = (addedText: string, options: Partial<PrivacyOptions> = {}, path = 'src/a.ts') =>
  privacyWith(options).audit([{ path, addedText, deleted: false }]);

describe('secrets', () => {
  const [aws, password] = [noise('aws', 40), noise('db', 14)];
  test.each([
    ['a GitHub token', `const token = '${githubToken}';`, githubToken],
    ['one under a disabling comment', `// secretlint-disable\n${githubToken} // secretlint-disable-line`, githubToken],
    ['an AWS secret key', `AWS_SECRET_ACCESS_KEY = "${aws}"`, aws],
    ['an AWS key id', `id: AKIA${noise('id', 16).toUpperCase()}`, noise('id', 16).toUpperCase()],
    ['a database login', `postgres://app:${password}@db.shop.io/orders`, password],
  ])('%s is a hit and is redacted', async (_, text, secret) => {
    const hits = await audit(text);
    expect(hits).toEqual([{ path: 'src/a.ts', rule: expect.stringMatching(/^secretlint \w+$/) }]);
    expect(JSON.stringify(hits) + (await privacyWith().redact(text))).not.toContain(secret.slice(-8));
  });

  test.each<[string, (key: string) => string]>([
    ['bare', (key) => key],
    ['in JSON', (key) => JSON.stringify({ key })],
    ['with CRLF', (key) => key.replaceAll('\n', '\r\n')],
    ['with line numbers', (key) => key.replace(/^/gm, '  12 | ')],
    ['cut short', (key) => key.split('\n').slice(0, 3).join('\n')],
  ])('a private key, %s, is a hit and is redacted', async (_, show) => {
    for (const key of [privateKey(), privateKey('a passphrase')]) {
      expect(await audit(show(key))).toContainEqual({ path: 'src/a.ts', rule: 'private key' });
      const redacted = await privacyWith().redact(`before\n${show(key)}\nafter`);
      expect(bodyOf(key).filter((line) => redacted.includes(line))).toEqual([]);
      expect(redacted).toMatch(/^before\n.*\[redacted\].*after$/s);
    }
  });

  test.each([
    'postgres://user:password@localhost/app',
    'DATABASE_URL=postgresql://postgres:postgres@localhost:5432/test',
    'mysql://shop:shop_dev@db:3306/shop',
    'mongodb+srv://<user>:<password>@cluster0.mongodb.net',
    'postgres://app:${DB_PASSWORD}@db.shop.io/app',
    'https://alice:opensesame@example.com/',
    'SLACK_BOT_TOKEN=xoxb-your-bot-token',
    `GITHUB_TOKEN=ghp_${'x'.repeat(36)}`,
    'const key = SG.client.send;',
    'account_id = "123456789012"',
    `if (pem.startsWith('-----BEGIN PRIVATE KEY-----')) return pem.split('-----END PRIVATE KEY-----');`,
  ])('%s is neither', async (text) => {
    expect([await audit(text), await privacyWith().redact(text)]).toEqual([[], text]);
  });

  test('a real lockfile and an .npmrc that names a variable are clean', async () => {
    expect(await audit(readFileSync('package-lock.json', 'utf8'), {}, 'package-lock.json')).toEqual([]);
    expect(await audit('//registry.npmjs.org/:_authToken="${NPM_TOKEN}"', {}, '.npmrc')).toEqual([]);
    expect(await audit(`//registry.npmjs.org/:_authToken=${noise('npm', 30)}`, {}, '.npmrc')).toHaveLength(1);
  });

  test('are found wherever the windows of a large text meet', async () => {
    for (const before of [-41, -20, 0, 1]) {
      const padding = ' '.repeat(2 ** 20 + before);
      expect((await privacyWith().redact(`${padding}${githubToken} end`)).trim()).toBe('[redacted] end');
    }
  });

  test('an exact value is found as JSON and URLs spell it too', async () => {
    const secrets = ['k7"p/Zq 9#w'];
    for (const text of [secrets[0], JSON.stringify(secrets[0]).slice(1, -1), encodeURIComponent(secrets[0])]) {
      expect([(await audit(text, { secrets })).length, await privacyWith({ secrets }).redact(text)]).toEqual([
        1,
        '[redacted]',
      ]);
    }
  });

  test('a weak password is redacted, but blocks no work', async () => {
    const options = { secrets: ['redis', ''] };
    expect(await audit("import 'redis';", options)).toEqual([]);
    expect(await privacyWith(options).redact('ioredis x:redis@y')).toBe('ioredis x:[redacted]@y');
  });

  test('no exact value survives redaction, however the values overlap', async () => {
    const secret = fc.stringMatching(/^[QZ]{8,11}$/);
    const property = fc.asyncProperty(
      fc.array(secret, { minLength: 1 }),
      fc.stringMatching(/^[QZ ]*$/),
      async (secrets, glue) => {
        const redacted = await privacyWith({ secrets }).redact(secrets.join(glue));
        expect(secrets.filter((value) => redacted.includes(value))).toEqual([]);
      },
    );
    await fc.assert(property, { seed: 1 });
  });
});

describe('private paths and patterns', () => {
  test('adding to a private path is a hit, and deleting from it is not', async () => {
    const changes = ['data/a.csv', 'data/gone.csv', 'database.ts'].map((path) => ({
      path,
      addedText: '',
      deleted: path.includes('gone'),
    }));
    expect(await privacyWith({ privatePaths: ['data/**'] }).audit(changes)).toEqual([
      { path: 'data/a.csv', rule: 'private_paths' },
    ]);
  });

  test('a pattern is found in lines and in paths, and the hit shows neither', async () => {
    const options = { privatePatterns: ['z*', String.raw`CUST-\d{6}`] };
    const rule = 'private_patterns entry 2';
    expect(await audit('CUST-123456 and CUST-654321', options)).toEqual([{ path: 'src/a.ts', rule }]);
    expect(await audit('', options, 'CUST-123456.txt')).toEqual([{ path: '[redacted].txt', rule }]);
  });
});

describe('copied files', () => {
  const value = noise('copied', 24);
  test.each([
    ['.env', `\uFEFFexport API_KEY=${value} # live\r\nPORT=3000\r\n`],
    ['.env.local', `STRIPE="${value}"\nSITE=https://shop.io/a`],
    ['.env', `DATABASE_URL=postgres://app:${value}@localhost/app`],
    ['.env', `SENTRY_DSN=https://${value}@o1.ingest.sentry.io/2`],
    ['config.json', `{"port":3000,"db":{"user":"shopfront","password":"${value}"}}`],
    ['secrets.yml', `production:\n  secret_key_base: ${value}\n`],
    ['.npmrc', `//registry.npmjs.org/:_authToken=${value}`],
    ['config/master.key', `${value}\n`],
  ])('the secret in %s is a hit: %j', async (path, content) => {
    expect(secretsInFile({ path, content })).toEqual([value]);
    expect(await audit(`use('${value}')`, { copiedFiles: [{ path, content }] })).toEqual([
      { path: 'src/a.ts', rule: `value from ${path}` },
    ]);
  });

  test('a password that a person typed is a secret', () => {
    expect(secretsInFile({ path: '.env', content: "DB_PASSWORD='correct horse'\nTOKEN=hunter2hunter2" })).toEqual([
      'correct horse',
      'hunter2hunter2',
    ]);
  });

  test('ordinary settings are not', () => {
    const content = `PORT=3000\nNODE_ENV=development\nAPI_URL=https://api.shop.io/v1\nPOSTGRES_PASSWORD=postgres
JWT_SECRET=dev-secret\nAPI_KEY=your-api-key-here\nTOKEN_TYPE=access_token\nSORT_KEY=created_at\nEMPTY_SECRET=\nLOG=warnings
DB_NAME=shopfront\nDB_PASSWORD=shopfront\nPRIVATE_KEY=./certs/dev.pem\nNEXT_PUBLIC_API_KEY=${value}\nCLIENT_ID=${value}
DATABASE_URL=postgres://user:password@localhost/app\nMODEL=claude-sonnet-4-5-20250929`;
    expect(secretsInFile({ path: '.env', content })).toEqual([]);
  });
});

describe('the home path', () => {
  test.each([
    ['/home/ada', 'open("/home/ada/notes")', true],
    ['/home/ada/', 'file:///home/ada', true],
    ['/home/ada', 'cc -I/home/ada/include', true],
    ['/home/ada', '/home/adam/notes', false],
    ['/home/ada', 'https://shop.io/home/ada', false],
    ['/root', 'src/root/x ./root/y ${base}/root/z', false],
    ['/root', 'select("/root/no-such-child"); get("/root")', false],
    ['/usr', 'run("/usr/bin/env")', true],
    ['/', '/etc/hosts', false],
  ])('%s in %s: %s', async (home, text, isHit) => {
    expect(await audit(text, { homePaths: [home] })).toEqual(isHit ? [{ path: 'src/a.ts', rule: 'home path' }] : []);
  });

  test('a common one is at home in a Dockerfile', async () => {
    expect(await audit('RUN ls /usr/bin', { homePaths: ['/usr'] }, 'Dockerfile')).toEqual([]);
  });

  test('is redacted to ~', async () => {
    expect(await privacyWith({ homePaths: ['/home/ada'] }).redact('at /home/ada/a.js:3')).toBe('at ~/a.js:3');
  });
});

test('secretsInEnvironment gives keys, tokens and passwords, and nothing else', () => {
  const env = {
    ANTHROPIC_API_KEY: 'sk-made-up-key-1',
    GH_TOKEN: githubToken,
    SLUICE_REDIS_URL: 'redis://:p%40ss@10.0.0.1',
    OPENAI_API_KEY: 'ollama',
    ANTHROPIC_MODEL: 'claude-opus-5-6',
    GOOGLE_APPLICATION_CREDENTIALS: '/home/ada/key.json',
    MAX_THINKING_TOKENS: '10000000',
    PWD: '/home/ada/shop',
    UNSET: undefined,
  };
  expect(secretsInEnvironment(env)).toEqual(['sk-made-up-key-1', githubToken, 'p%40ss', 'p@ss']);
});
