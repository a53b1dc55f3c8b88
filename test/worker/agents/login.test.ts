import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MADE_UP_KEY } from '../../support/models/real-clis.ts';
import { rigFor } from './rig.ts';

const refused = (words: string) => ({ ok: false, problem: expect.stringContaining(words) });
const accepted = (billsApiKey: boolean) => ({ ok: true, billsApiKey, account: expect.stringMatching(/^[0-9a-f]+$/) });

test.each(['codex', 'claude'])('%s says how to install it, and fails closed when it is broken', async (name) => {
  const rig = await rigFor(name);
  rig.env.PATH = rig.bin;
  rig.write(join(rig.bin, name), '#!/bin/sh\necho "native binary is missing" >&2; exit 1');
  expect(await rig.probe()).toEqual(refused('native binary is missing'));
  rmSync(join(rig.bin, name));
  expect(await rig.probe()).toEqual(refused(`${name} is not installed. Install it with: npm install -g @`));
});

test('an agent that is not defined says how to define it', async () => {
  expect(await (await rigFor('constructor')).probe()).toEqual(refused('agents: { constructor: { command:'));
});

test("codex is logged in by a custom provider's key, and each key is an account", async () => {
  const rig = await rigFor('codex');
  const first = await rig.probe();
  expect(first).toEqual(accepted(true));
  rig.env.SCRIPTED_API_KEY = 'another-made-up-key';
  expect((await rig.probe()).account).not.toBe(first.account);
  rig.env.SCRIPTED_API_KEY = undefined;
  expect(await rig.probe()).toEqual(refused('Set SCRIPTED_API_KEY'));
});

test('codex tells a subscription from a key, which wins', async () => {
  const rig = await rigFor('codex');
  const [config, auth] = ['config.toml', 'auth.json'].map((file) => join(rig.home, '.codex', file));
  rig.write(config, '');
  rig.env.OPENAI_API_KEY = MADE_UP_KEY;
  expect(await rig.probe()).toEqual(refused('set CODEX_API_KEY (it does not read OPENAI_API_KEY)'));

  rig.write(auth, JSON.stringify({ OPENAI_API_KEY: MADE_UP_KEY }));
  expect(await rig.probe()).toEqual(accepted(true));

  const tokens = { id_token: 'e30.e30.e30', access_token: 'made-up', refresh_token: 'made-up', account_id: 'made-up' };
  rig.write(auth, JSON.stringify({ tokens, last_refresh: new Date() }));
  expect(await rig.probe()).toEqual(accepted(false));
  rig.env.CODEX_API_KEY = MADE_UP_KEY;
  expect(await rig.probe()).toEqual(accepted(true));

  rig.write(config, 'not toml');
  expect(await rig.probe()).toEqual(refused('config.toml'));
});

test('claude tells a subscription from a key, which wins', async () => {
  const rig = await rigFor('claude');
  expect(await rig.probe()).toEqual(accepted(false));
  rig.env.CLAUDE_CODE_OAUTH_TOKEN = undefined;
  expect(await rig.probe()).toEqual(refused('claude auth login'));

  const claudeAiOauth = {
    accessToken: 'made-up',
    expiresAt: Date.now() + 1e9,
    scopes: ['user:inference'],
    subscriptionType: 'max',
  };
  rig.write(join(rig.home, '.claude/.credentials.json'), JSON.stringify({ claudeAiOauth }));
  expect(await rig.probe()).toEqual(accepted(false));
  const { env } = rig;
  for (const variable of ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN']) {
    env[variable] = MADE_UP_KEY;
    expect(await rig.probe()).toEqual(accepted(true));
    env[variable] = undefined;
  }
});
