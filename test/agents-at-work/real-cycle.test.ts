import { expect, test } from 'vitest';
import { TOKENS_PER_REPLY } from '../support/models/script.ts';
import { taskIn } from '../support/project.ts';
import { APPROVED, CLIS, createRealProject, only } from './real-project.ts';

const MODELS = { codex: ['gpt-6-sol', 'gpt-6.3-astra'], claude: ['claude-sonnet-4-6', 'claude-opus-5-6'] };

test.for(CLIS)('%s implements, is reviewed, and repairs in the same conversation', async (agent) => {
  const finding = { severity: 'blocker', title: 'Misspelt greeting', body: 'It should say hello' };
  const [writer, reader] = MODELS[agent];
  const project = await createRealProject(
    ({ wantsVerdict, prompt, toolOutputs }) => {
      if (wantsVerdict) {
        if (prompt.includes('+hello')) return APPROVED;
        return { verdict: { verdict: 'needs-attention', summary: 'No.', findings: [finding] } };
      }
      if (toolOutputs.length > 0) return { say: 'Words of an earlier lane.' };
      return prompt.includes(finding.title) ? { run: 'echo hello > hi.txt' } : { write: 'hi.txt', content: 'helo\n' };
    },
    {
      files: { 'AGENTS.md': 'Always greet politely.\n' },
      config: {
        ...only(agent),
        validate: ['test -d .'],
        roles: { implementer: { model: writer, effort: 'high' }, reviewer: { model: reader, effort: 'low' } },
      },
    },
  );

  const report = await project.json('run');
  expect(report).toMatchObject({ decision: 'drained', completed_task_ids: ['t1'] });
  expect(project.git('show', 'sluice/main:hi.txt')).toBe('hello');
  expect(project.git('diff', '--name-only', 'main', 'sluice/main')).toBe('hi.txt\ntasks.yaml');

  const { requests } = project;
  const [first, review, repair, secondReview] = requests.filter(({ toolOutputs }) => toolOutputs.length === 0);
  expect(repair.everything).toContain('Words of an earlier lane.');
  for (const lane of [first, repair]) expect(lane).toMatchObject({ agent, model: writer, effort: 'high' });
  for (const lane of [review, secondReview]) expect(lane).toMatchObject({ agent, model: reader, effort: 'low' });
  for (const lane of [first, review]) expect(lane.everything).toContain('Always greet politely.');

  // A resumed conversation is not counted twice, and codex's unknown cost is not zero.
  expect(report.usage.tokens).toBe(requests.length * TOKENS_PER_REPLY.total);
  expect(taskIn(report, 't1').usage).toEqual(report.usage);
  if (agent === 'codex') expect(report.usage).toMatchObject({ cost_usd: null, lanes_without_cost: 4 });
  else expect(report.usage.cost_usd).toBeGreaterThan(0);
});
