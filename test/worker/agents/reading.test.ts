import fc from 'fast-check';
import { expect, test } from 'vitest';
import { codexFailure } from '../../../apps/worker/src/agents/codex/codex-failure.ts';
import { LineBuffer } from '../../../apps/worker/src/agents/line-buffer.ts';
import { readVerdict } from '../../../apps/worker/src/agents/read-verdict.ts';
import { trailingJson } from '../../../apps/worker/src/agents/trailing-json.ts';
import { passes } from '../../../libs/shared/src/protocol/verdict.ts';

const SEEDED = { seed: 1, numRuns: 500 };
const awkward = fc.string({ unit: fc.constantFrom(...'{}[]"\\`:, \na'.split('')) });

test('finds the object that any text ends with', () => {
  const object = fc.dictionary(awkward, fc.oneof(awkward, fc.jsonValue()));
  const fence = fc.constantFrom(['', ''], ['```json\n', '\n```\n'], ['\r\n```\r\n', '\r\n```\r\n\r\n'], ['`', '`']);
  const property = fc.property(awkward, object, fc.nat(2), fence, (prose, value, indent, [open, close]) => {
    const json = JSON.stringify(value, null, indent);
    expect(trailingJson(prose + open + json + close)).toEqual(JSON.parse(json));
  });
  fc.assert(property, SEEDED);
});

test.each([
  '',
  '{"verdict": "approved"} is what I would say, but no.',
  '{"verdict": "approved",}',
  '{"verdict": "approved", "findings": [',
  '"verdict": "approved"}',
])('finds no object at the end of %j', (text) => {
  expect(trailingJson(text)).toBeUndefined();
});

test.each([
  [undefined, true],
  [[{ severity: ' Warning', title: 'a' }], true],
  [[{ severity: 'BLOCKER', title: 'a' }], false],
  [[{ severity: 'critical', title: 'a' }], false],
  [[{ title: 'a' }], false],
  [['blocker: it deletes the data'], false],
  [{ severity: 'blocker' }, false],
])('an approval with the findings %j passes: %s', (findings, expected) => {
  expect(passes(readVerdict({ verdict: 'Approved', findings }))).toBe(expected);
});

test('lines come out the same however the output is chunked', () => {
  const property = fc.property(fc.array(awkward), (chunks) => {
    let output = '';
    const buffer = new LineBuffer(1000, (lines) => {
      expect(lines).toMatch(/\n$/);
      output += lines;
    });
    for (const chunk of chunks) buffer.write(chunk);
    buffer.end();
    expect(output).toBe(chunks.join('').replace(/[^\n]$/, '$&\n'));
  });
  fc.assert(property, SEEDED);
});

test.each([
  ['Try again at 7:02 PM.', 3 * 60],
  ['Upgrade to Pro, or try again at Jan 3rd, 2030 12:00 AM.', 5 * 3600 + 60],
  ['Try again later.', undefined],
])("codex's limit with %j lasts %s s at seven in the evening", (advice, retryAfterSeconds) => {
  const end = codexFailure(`You’ve hit your usage limit. ${advice}`, new Date(2030, 0, 2, 19));
  expect(end).toMatchObject({ kind: 'limited', retryAfterSeconds });
});

test.each([
  ['Your access token could not be refreshed because your refresh token has expired.', 'locked-out'],
  ['unexpected status 529 <unknown status code>: Quota exceeded upstream', 'outage'],
  ['unexpected status 404 Not Found: no model "rate limit"', 'failed'],
])("codex's %j is %s", (message, kind) => {
  expect(codexFailure(message).kind).toBe(kind);
});
