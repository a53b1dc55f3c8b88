import { expect, test } from 'vitest';
import { TOKENS_PER_REPLY } from '../support/models/script.ts';
import { createProject, someTasks, taskIn, waitFor } from '../support/project.ts';
import { createRealProject, diligent, only, taskOf } from './real-project.ts';

const { total } = TOKENS_PER_REPLY;
/** A dollar for each reply. */
const PRICE = { input: 0, output: 1e6 / TOKENS_PER_REPLY.output };
const never = new Promise<never>(() => {});

test.for([
  { agent: 'claude', guard: { max_tokens: 6 * total }, reason: `used ${6 * total} tokens; max_tokens is ${6 * total}` },
  { agent: 'codex', guard: { max_cost_usd: 6, prices: { codex: PRICE } }, reason: 'spent $6.00; max_cost_usd is 6' },
])('a guard stops a lane of $agent that never ends, and counts what came before a kill -9', async (given) => {
  // t1 takes three replies. t2 gets one before the kill and two after it, and would go on for ever.
  let repliesLeft = 1;
  const project = await createRealProject(
    (request) => {
      if (taskOf(request) === 't1') return diligent(request);
      return repliesLeft-- > 0 ? { run: 'echo more >> endless.txt' } : never;
    },
    { tasks: someTasks(3), config: { ...only(given.agent), ...given.guard, max_iterations: 0, concurrency: 1 } },
  );
  const first = project.start('run');
  await expect.poll(() => repliesLeft).toBe(-1);
  await expect
    .poll(() => project.json('status'))
    .toMatchObject({ completed_task_ids: ['t1'], usage: { tokens: 4 * total } });
  first.kill('SIGKILL');
  await first;

  repliesLeft = 2;
  const report = await project.json('run');
  expect(report).toMatchObject({ decision: 'blocked', exitCode: 1, reason: given.reason, deferred_task_ids: [] });
  expect(report.usage.tokens).toBe(6 * total);
  expect(taskIn(report, 't2')).toMatchObject({ state: 'ready', usage: { tokens: 3 * total } });
  expect(project.landed()).toEqual(['t1']);
});

test('max_cost_usd stops claude with no price set, and defers nothing', async () => {
  const project = await createRealProject(() => ({ run: 'echo more >> endless.txt' }), {
    tasks: someTasks(2),
    config: { ...only('claude'), max_cost_usd: 0.02, max_iterations: 0, concurrency: 1 },
  });
  const report = await project.json('run');
  expect(report).toMatchObject({ decision: 'blocked', deferred_task_ids: [] });
  expect(report.reason).toContain('max_cost_usd is 0.02');
  const perReply = report.usage.cost_usd / project.requests.length;
  expect(report.usage.cost_usd).toBeGreaterThanOrEqual(0.02);
  expect(report.usage.cost_usd - perReply).toBeLessThan(0.02);
});

test('a run whose spend would have no bound is refused before any request', async () => {
  const project = await createRealProject(diligent);
  const refusal = async (...flags: string[]) => {
    const { exitCode, stderr } = await project.start('run', ...flags);
    expect(exitCode).toBe(2);
    return stderr;
  };
  expect(await refusal('--max-iterations', '0')).toMatch(/codex would bill an API key.*allow_api_billing/);
  expect(await refusal('--max-cost-usd', '5')).toMatch(/max_cost_usd cannot guard codex.*prices/);
  project.clis.env.ANTHROPIC_API_KEY = 'made-up-inherited-key';
  expect(await refusal('--max-iterations', '0', '--agent-mix', 'claude=1')).toContain('claude would bill an API key');
  expect(project.requests).toEqual([]);
});

test("a command agent's usage is unknown, so a guard that could never trip is refused", async () => {
  const project = createProject();
  const refused = await project.sluice('run', '--max-tokens', '1000');
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('could never trip') });
  expect(project.lanes()).toEqual([]);
  expect((await project.json('run')).usage).toMatchObject({ cost_usd: null, tokens: null });
});

test('the limit on attempts survives a kill -9', async () => {
  const project = createProject({
    tasks: someTasks(6),
    config: { max_iterations: 5, max_attempts: 3, max_consecutive_blockers: 0, concurrency: 1 },
    implementer: `if [ "$SLUICE_TASK_ID" = t3 ]; then ${waitFor('restarted')}; fi`,
  });
  const first = project.start(['run']);
  await expect.poll(project.implemented).toContain('t3');
  first.kill('SIGKILL');
  await first;
  project.signal('restarted');
  expect(await project.json('run')).toMatchObject({ decision: 'blocked', deferred_task_ids: ['t1', 't2', 't3'] });
});
