import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { oneLine } from '#shared/text';
import { describeUsage } from '../../../apps/producer/src/view/format.ts';
import { commandFor } from '../../../apps/producer/src/view/next-steps.ts';
import { summaryMarkdown } from '../../../apps/producer/src/view/summary-markdown.ts';
import { summaryText } from '../../../apps/producer/src/view/summary-text.ts';
import { summarize } from '../../../apps/producer/src/view/summary.ts';

const summaryOf = (tasks: object[], more = {}) =>
  summarize(
    {
      decision: 'partial',
      reason: 'why',
      branch: 'sluice/main',
      usage: { cost_usd: null, tokens: null },
      warnings: [],
      tasks: tasks.map((task) => ({ id: 'a', title: 'A', state: 'deferred', reason: 'no-change', ...task })),
      ...more,
    } as any,
    0,
  );

const pieces = ['<script>', '`', '```', '\n', '\r', ' ', '*', '_', '# ', '- ', '1. ', '[a](b)', '![a](b)', '@me', '\\'];
const awkward = fc
  .array(fc.constantFrom(...pieces, '\u001b[2J', '\u009b', '&lt;', '~~', '---', '주', 'http://a.example'), {
    maxLength: 5,
  })
  .map((parts) => parts.join(''));

test('text from tasks and agents adds no markup to the Markdown and no control code to the terminal', () => {
  const markdown = new MarkdownIt({ html: true, linkify: true });
  const tagsOf = (text: string) => markdown.render(text).match(/<\/?(?!code)\b\w+/g);
  const of = (text: string) =>
    summaryOf([{ id: `a${text}`, title: text, detail: `${text}?` }], { warnings: [`${text}.`] });
  const property = fc.property(awkward, (text) => {
    expect(tagsOf(summaryMarkdown(of(text)))).toEqual(tagsOf(summaryMarkdown(of('plain'))));
    expect(summaryText(of(text))).not.toMatch(/(?!\n)\p{Cc}/u);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each(["it's $(here)", '-x', '주문 #1'])('a shell reads the id %s back from a suggested command', (id) => {
  const words = execFileSync('sh', ['-c', `sluice() { printf '%s\\n' "$@"; }; ${commandFor('retry', id)}`]);
  expect(String(words).trim().split('\n')).toEqual(['retry', ...(id.startsWith('-') ? ['--'] : []), oneLine(id)]);
});

test('a long last message keeps the question at its end', () => {
  const text = summaryText(summaryOf([{ detail: `${'I looked around. '.repeat(40)}\n`.repeat(40) + 'Which one?' }]));
  expect(text).toMatch(/Which one\?\n\s+sluice show a/);
  expect(text.length).toBeLessThan(2500);
});

test.each([
  [{ cost_usd: null, tokens: 1_234_567 }, 'cost unknown, 1,234,567 tokens'],
  [{ cost_usd: 1.5, tokens: null, lanes_without_cost: 1 }, 'at least $1.50'],
  [{ cost_usd: 0.002, tokens: 0 }, '$0.0020'],
])('usage %o reads "%s"', (usage, text) => expect(describeUsage(usage)).toBe(text));
