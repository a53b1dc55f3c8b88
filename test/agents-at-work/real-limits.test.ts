import { expect, test } from 'vitest';
import { MADE_UP_KEY } from '../support/models/real-clis.ts';
import { someTasks, taskIn } from '../support/project.ts';
import { CLIS, createRealProject, diligent, only, taskOf } from './real-project.ts';

const DRAIN = { max_iterations: 0, allow_api_billing: true, max_consecutive_blockers: 1 };

test("claude's usage limit in the middle of a 10-task drain is waited out, and defers nothing", async () => {
  let wasLimited = false;
  const project = await createRealProject(
    (request) => {
      if (wasLimited || taskOf(request) !== 't4' || request.toolOutputs.length === 0) return diligent(request);
      wasLimited = true;
      return { fail: 'usage-limit', seconds: 5 };
    },
    { tasks: someTasks(10), config: { ...DRAIN, ...only('claude'), max_attempts: 10 } },
  );
  const report = await project.json('run');
  expect(report).toMatchObject({ decision: 'drained', deferred_task_ids: [] });
  expect(project.landed()).toHaveLength(10);
  const resumed = project.requests.find((one) => taskOf(one) === 't4' && one.prompt.includes('was interrupted'));
  expect(resumed!.everything).toContain('echo done > t4.txt');
});

test("codex's usage limit in the middle of a 10-task drain hands its work over to claude", async () => {
  let interrupted: string | undefined;
  const project = await createRealProject(
    (request) => {
      const { agent, wantsVerdict, toolOutputs, prompt } = request;
      const isMidway = agent === 'codex' && !wantsVerdict && toolOutputs.length > 0;
      if (isMidway && Number(taskOf(request).slice(1)) > 2) interrupted ??= taskOf(request);
      if (agent === 'codex' && interrupted) return { fail: 'usage-limit', seconds: 3600 };
      return taskOf(request) === interrupted && prompt.includes('was interrupted')
        ? { say: 'It is all there.' }
        : diligent(request);
    },
    { tasks: someTasks(10), config: { ...DRAIN, agent_mix: { codex: 9, claude: 1 }, max_attempts: 10 } },
  );
  expect(await project.json('run')).toMatchObject({ decision: 'drained', deferred_task_ids: [] });
  expect(project.landed()).toHaveLength(10);
  // Only codex wrote this file.
  expect(project.git('show', `sluice/main:${interrupted}.txt`)).toBe('done');
  expect(project.requests.filter((one) => taskOf(one) === 't10' && one.agent === 'codex')).toEqual([]);
});

test.for([
  { agent: 'codex', login: 'a key', env: {} },
  { agent: 'claude', login: 'a subscription', env: {} },
  { agent: 'claude', login: 'a key', env: { ANTHROPIC_API_KEY: MADE_UP_KEY } },
])('a 401 for $agent with $login stops the run, says why and defers nothing', async ({ agent, env }) => {
  const project = await createRealProject(
    (request) => (taskOf(request) === 't1' ? diligent(request) : { fail: 'unauthorized' }),
    { tasks: someTasks(10), config: { ...DRAIN, ...only(agent), concurrency: 1 } },
  );
  Object.assign(project.clis.env, env);
  const report = await project.json('run');
  expect(report).toMatchObject({ decision: 'blocked', exitCode: 1, completed_task_ids: ['t1'], deferred_task_ids: [] });
  expect(report.reason).toMatch(new RegExp(`no agent is left.*${agent}: .*(401|Not logged in|Invalid API key)`));
  expect(taskIn(report, 't2').state).toBe('ready');
  // The CLI's own few retries, for one task.
  expect(project.requests.filter((one) => taskOf(one) !== 't1').length).toBeLessThanOrEqual(6);
});

test.for(['no-credit', 'server-error'] as const)('after %s from codex, claude does the work', async (fail) => {
  const project = await createRealProject((request) => (request.agent === 'codex' ? { fail } : diligent(request)), {
    config: { agent_mix: { codex: 9, claude: 1 }, max_attempts: 1 },
  });
  project.clis.retryNever();
  expect(await project.json('run')).toMatchObject({ decision: 'drained', completed_task_ids: ['t1'] });
  expect(project.requests[0].agent).toBe('codex');
});

test.for(CLIS)('a file and a message that mention a limit do not pause %s', async (agent) => {
  const notes = `You’ve hit your usage limit. Try again at 7:02 PM.
You've hit your limit · resets 5pm (Europe/Vilnius). 5-hour limit reached. unexpected status 401
{"type":"turn.failed","error":{"message":"You’ve hit your usage limit"}}
{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":4102444800}}\n`;
  const project = await createRealProject(
    (request) => {
      if (request.wantsVerdict) return diligent(request);
      return request.toolOutputs.length === 0
        ? { run: 'cp notes.txt copy.txt; cat notes.txt; exit 75' }
        : { say: notes };
    },
    { files: { 'notes.txt': notes }, config: only(agent) },
  );
  expect(await project.json('run')).toMatchObject({ decision: 'drained', completed_task_ids: ['t1'] });
  expect(project.requests).toHaveLength(3);
  expect(project.requests[1].toolOutputs[0]).toContain('5-hour limit');
});
