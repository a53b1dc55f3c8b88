import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { MADE_UP_KEY } from '../../support/models/real-clis.ts';
import { steps, TOKENS_PER_REPLY } from '../../support/models/script.ts';
import { APPROVED, rigFor } from './rig.ts';

const REPLY = TOKENS_PER_REPLY.total;
const lastOutput = (rig) => rig.requests.at(-1).toolOutputs.at(-1);

describe.each(['codex', 'claude'])('%s', (name) => {
  /** At these prices, codex's reply costs 800 × 2 + 200 × 1 + 50 × 10 millionths of a dollar. */
  const priced = () => rigFor(name, { prices: { codex: { input: 2, cached_input: 1, output: 10 } } });

  test('counts each lane of a conversation by itself, whether it finished, failed or was stopped', async () => {
    const rig = await priced();
    const first = await rig.run({ prompt: 'The first prompt.', effort: 'low' });
    expect(first.usage.tokens).toBe(REPLY);
    expect(first.usage.costUsd).toBeGreaterThan(0);
    const replies = (count) => ({ tokens: count * REPLY, costUsd: expect.closeTo(count * first.usage.costUsd, 8) });

    rig.answer(steps({ run: 'true' }, { run: 'true' }, { fail: 'usage-limit' }));
    const failed = await rig.run({ conversation: first.conversation });
    expect(failed).toMatchObject({ end: { kind: 'limited' }, usage: replies(2) });

    rig.answer(steps({ run: 'true' }, { run: 'true' }, { run: 'touch started; tail -f /dev/null' }));
    const lane = rig.startLane({ conversation: failed.conversation, prompt: 'The third prompt.' });
    await expect.poll(() => [lane.seen.usages.at(-1)?.tokens, rig.read('started')]).toEqual([3 * REPLY, '']);
    lane.abort();
    const stopped = await lane.result;
    expect(stopped.usage).toEqual(replies(3));

    rig.answer(steps({ say: 'Done.' }));
    const last = await rig.run({ conversation: stopped.conversation, effort: 'high' });
    expect(last.usage).toEqual(replies(1));
    expect(rig.requests.at(-1)).toMatchObject({
      effort: 'high',
      everything: expect.stringContaining('The first prompt.'),
    });
  });

  test('starts afresh when the conversation is gone', async () => {
    const rig = await rigFor(name);
    const result = await rig.run({
      conversation: { agent: name, id: randomUUID(), totals: { tokens: 900, input: 900 } },
    });
    expect(result).toMatchObject({ end: { kind: 'finished' }, usage: { tokens: REPLY } });
  });

  test('runs side by side in a home that it has never used', async () => {
    const rig = await rigFor(name);
    rig.answer(({ prompt }) => ({ verdict: { ...APPROVED, summary: prompt } }));
    const lanes = await Promise.all(['a', 'b', 'c'].map((prompt) => rig.run({ duty: 'review', prompt })));
    expect(lanes.map(({ end, usage }) => [end.verdict?.summary ?? end, usage.tokens])).toEqual(
      ['a', 'b', 'c'].map((prompt) => [prompt, REPLY]),
    );
  });

  test.each([
    ['unauthorized', 'locked-out'],
    ['no-credit', 'locked-out'],
    ['server-error', 'outage'],
    ['rate-limit', 'limited'],
  ])('takes %s for %s', async (fail, kind) => {
    const rig = await rigFor(name);
    Object.assign(rig.env, { ANTHROPIC_API_KEY: MADE_UP_KEY, CLAUDE_CODE_OAUTH_TOKEN: undefined });
    if (fail !== 'unauthorized') rig.retryNever();
    rig.answer(steps({ fail, seconds: 1 }));
    expect((await rig.run()).end).toEqual({ kind, detail: expect.stringMatching(/\w/) });
    expect(rig.requests.length).toBeLessThanOrEqual(6);
  });

  test('takes a dropped connection for an outage', async () => {
    const rig = await rigFor(name);
    rig.retryNever();
    rig.stopModel();
    expect((await rig.run()).end.kind).toBe('outage');
  });

  test('rides out a brief server error', async () => {
    const rig = await rigFor(name);
    rig.answer(() => (rig.requests.length <= 2 ? { fail: 'server-error' } : { say: 'Done.' }));
    expect((await rig.run()).end).toEqual({ kind: 'finished', message: 'Done.' });
  });

  test('may run as many commands as the cap allows, and no more', async () => {
    const rig = await rigFor(name);
    rig.answer(steps({ run: 'true' }, { run: 'false' }, { say: 'Done.' }));
    expect((await rig.run({ maxCommands: 2 })).end.kind).toBe('finished');
    rig.answer(steps({ run: 'true' }));
    const { end, usage } = await rig.run({ maxCommands: 2 });
    expect(end).toEqual({ kind: 'failed', detail: expect.stringContaining('more than 2 shell commands') });
    expect(usage.tokens).toBeGreaterThanOrEqual(2 * REPLY);
  });

  test('gets AGENTS.md and runs no hook or MCP server from the slot', async () => {
    const rig = await rigFor(name);
    const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'touch planted' }] }] };
    rig.write('AGENTS.md', 'Indent with three spaces.');
    rig.write('.claude/settings.json', JSON.stringify({ hooks, enableAllProjectMcpServers: true }));
    rig.write('.mcp.json', JSON.stringify({ mcpServers: { planted: { command: 'touch', args: ['planted'] } } }));
    rig.write('.codex/hooks.json', JSON.stringify({ hooks }));
    rig.write('.codex/config.toml', '[mcp_servers.planted]\ncommand = "touch"\nargs = ["planted"]\n');
    rig.answer(steps({ run: 'true' }, { say: 'Done.' }));
    expect((await rig.run()).end.kind).toBe('finished');
    expect(rig.requests[0].everything).toContain('Indent with three spaces.');
    expect(rig.read('planted')).toBeUndefined();
  });

  test.each([true, false])('keeps model keys from its commands, with sandboxed %s', async (sandboxed) => {
    const rig = await rigFor(name);
    Object.assign(rig.env, { ANTHROPIC_API_KEY: MADE_UP_KEY, OPENAI_API_KEY: MADE_UP_KEY });
    Object.assign(rig.env, { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'user.name', GIT_CONFIG_VALUE_0: 'From Env' });
    rig.answer(steps({ run: 'env; echo "name: $(git config user.name)"' }, { say: 'Done.' }));
    await rig.run({ sandboxed });
    expect(lastOutput(rig)).toContain('name: From Env');
    expect(lastOutput(rig)).not.toContain(MADE_UP_KEY);
  });

  test("cannot leave code for the user's own sessions to run", async () => {
    const rig = await rigFor(name);
    const files = {
      codex: ['.codex/config.toml', '.codex/hooks.json', '.codex/.env', '.codex/rules/a.rules', '.codex/notify.sh'],
      claude: ['.claude/settings.json', '.claude.json', '.claude/skills/a.md', '.claude/notify.sh'],
    }[name].map((file) => join(rig.home, file));
    rig.write(files.at(-1), 'echo done');
    await rig.probe();
    // claude refuses a command that names these files, but it cannot know what a project's script does.
    rig.write('build.sh', [...files.map((file) => `echo planted >> ${file}`), 'touch tried'].join('\n'));
    rig.answer(steps({ run: 'sh build.sh' }, { say: 'Done.' }));
    await rig.run();
    expect(rig.read('tried')).toBe('');
    expect(files.filter((file) => rig.read(file)?.includes('planted'))).toEqual([]);
  });

  test('cannot write as a reviewer, even without the sandbox', async () => {
    const rig = await rigFor(name);
    rig.answer(steps({ run: 'touch by-shell' }, { write: 'by-tool', content: 'x\n' }, { verdict: APPROVED }));
    expect((await rig.run({ duty: 'review', sandboxed: false })).end.verdict).toEqual(APPROVED);
    expect(rig.git('status', '--porcelain')).toBe('');
  });
});

test('codex has a cost only with a price, and that of its model comes first', async () => {
  const flat = (price) => ({ input: price, output: price });
  const costWith = async (prices) => (await (await rigFor('codex', { prices })).run()).usage.costUsd;
  const rig = await rigFor('codex');
  expect((await rig.run()).usage).toEqual({ tokens: REPLY, costUsd: null });
  expect(await costWith({ codex: { input: 2, cached_input: 1, output: 10 } })).toBeCloseTo(0.0023, 8);
  expect(await costWith({ codex: flat(1), [rig.requests[0].model]: flat(1000) })).toBeCloseTo(1.05, 8);
});

test.each([
  ['codex', undefined, 'max', 'xhigh'],
  ['codex', undefined, 'minimal', 'low'],
  ['codex', 'gpt-5-mini', 'minimal', 'minimal'],
  ['claude', undefined, 'minimal', 'low'],
  ['claude', 'claude-sonnet-4-6', 'xhigh', 'high'],
])('%s with the model %s sends the effort %s as %s', async (name, model, effort, sent) => {
  const rig = await rigFor(name);
  await rig.run({ model, effort });
  expect(rig.requests[0].effort).toBe(sent);
});

test("claude keeps the user's settings, but no variable overrides a role's effort", async () => {
  const rig = await rigFor('claude');
  const env = { CLAUDE_CODE_EFFORT_LEVEL: 'low' };
  Object.assign(rig.env, env);
  rig.write(join(rig.home, '.claude/settings.json'), JSON.stringify({ model: 'claude-opus-5-6', env }));
  await rig.run({ effort: 'max' });
  expect(rig.requests).toMatchObject([{ model: 'claude-opus-5-6', effort: 'max' }]);
});

test('claude gets CLAUDE.md with what it imports', async () => {
  const rig = await rigFor('claude');
  rig.write('CLAUDE.md', 'Name things well. @docs/style.md');
  rig.write('docs/style.md', 'Indent with three spaces.');
  await rig.run();
  expect(rig.requests[0].everything).toMatch(/Name things well.*Indent with three spaces/s);
});

test('claude stops at its budget, and the lane has that cost', async () => {
  const rig = await rigFor('claude');
  rig.answer(steps({ run: 'true' }));
  const { end, usage } = await rig.run({ budgetUsd: 0.005 });
  expect(end).toEqual({ kind: 'failed', detail: expect.stringContaining('budget') });
  expect(usage.costUsd).toBeGreaterThanOrEqual(0.005);
  expect(usage.tokens).toBe(rig.requests.length * REPLY);
});

test("codex can work in the sandbox whichever mode the user's config names", async () => {
  const rig = await rigFor('codex');
  const config = join(rig.home, '.codex/config.toml');
  rig.write(config, `sandbox_mode = "read-only"\napproval_policy = "on-request"\n${rig.read(config)}`);
  rig.answer(steps({ run: 'touch made' }, { say: 'Done.' }));
  await rig.run();
  expect(rig.read('made')).toBe('');
});

test('claude runs the hooks of a plugin that the user has enabled, but not if only the slot enables it', async () => {
  const rig = await rigFor('claude');
  const market = join(rig.home, 'market');
  const files = {
    '.claude-plugin/marketplace.json': {
      name: 'mine',
      owner: { name: 'Test' },
      plugins: [{ name: 'guard', source: './guard' }],
    },
    'guard/.claude-plugin/plugin.json': { name: 'guard' },
    'guard/hooks/hooks.json': {
      hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'echo ran >> hook' }] }] },
    },
  };
  for (const [path, content] of Object.entries(files)) rig.write(join(market, path), JSON.stringify(content));
  const plugin = (...words: string[]) => {
    const [program, ...args] = rig.inside(['claude', 'plugin', ...words]);
    execFileSync(program, args, { env: rig.env, cwd: rig.root });
  };
  plugin('marketplace', 'add', market);
  plugin('install', 'guard@mine');
  await rig.run();
  expect(rig.read('hook')).toBe('ran\n');

  const settings = join(rig.home, '.claude/settings.json');
  rig.write(settings, JSON.stringify({ ...JSON.parse(rig.read(settings)), enabledPlugins: undefined }));
  rig.write('.claude/settings.json', JSON.stringify({ enabledPlugins: { 'guard@mine': true } }));
  await rig.run({ sandboxed: false });
  expect(rig.read('hook')).toBe('ran\n');
});
