import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { KEPT_END, KEPT_START, RedactingLog } from '#shared/privacy/redacting-log';
import { githubToken, privacyWith, privateKey } from './made-up-secrets.ts';

afterEach(() => vi.useRealTimers());

const privacy = privacyWith({ secrets: ['two secret words'] });

function newLog() {
  const sent: string[] = [];
  return { sent, log: new RedactingLog(privacy, (text) => void sent.push(text)) };
}

test('a line reaches the sink while the lane runs, and half a line waits', async () => {
  const { log, sent } = newLog();
  log.write('one\ntw');
  await expect.poll(() => sent).toEqual(['one\n']);
  log.write('o');
  await log.end();
  expect(sent).toEqual(['one\n', 'two']);
});

test('a silent lane sets no timer and never calls the sink', async () => {
  vi.useFakeTimers();
  const { log, sent } = newLog();
  expect(vi.getTimerCount()).toBe(0);
  await log.end();
  expect(sent).toEqual([]);
});

test('however output is cut and timed, the sink gets the same redacted text', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const text = `a ${githubToken} b\n${privateKey()}say two secret words\r\n${privateKey('locked')}${githubToken}`;
  const property = fc.asyncProperty(fc.array(fc.nat(text.length), { maxLength: 40, size: 'max' }), async (cuts) => {
    const { log, sent } = newLog();
    let from = 0;
    for (const to of [...cuts.sort((a, b) => a - b), text.length]) {
      log.write(text.slice(from, to));
      from = to;
      vi.advanceTimersByTime(1000);
    }
    await log.end();
    expect(sent.join('')).toBe('a [redacted] b\n[redacted]\nsay [redacted]\r\n[redacted]\n[redacted]');
  });
  await fc.assert(property, { seed: 1 });
});

test('the mere mention of a key header does not stall the log', async () => {
  const { log, sent } = newLog();
  const text = `grep -- "-----BEGIN PRIVATE KEY-----"\n${'no match here\n'.repeat(20)}`;
  log.write(text);
  await expect.poll(() => sent).toEqual([text]);
});

test('of a flood, the start and the end are kept, with a true count and no half of a secret', async () => {
  const { log, sent } = newLog();
  const chunks = ['first', '.'.repeat(KEPT_START - 25), githubToken, ...Array(2000).fill('.'.repeat(65_536)), 'last'];
  for (const chunk of chunks) log.write(chunk);
  await log.end();
  const [start, note, end] = sent.join('').split('\n');
  expect([start.replace(/\./g, ''), end.replace(/\./g, ''), end.length]).toEqual(['first', 'last', KEPT_END]);
  const total = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  expect(note).toBe(`[${total - start.length - end.length} characters of output were left out]`);
});

test('output just past the kept start loses nothing', async () => {
  const { log, sent } = newLog();
  log.write(`${'.'.repeat(KEPT_START - 20)}${githubToken} last`);
  await log.end();
  expect(sent.join('').slice(KEPT_START - 20)).toBe('[redacted] last');
});

test("end() rejects with the sink's error", async () => {
  const log = new RedactingLog(privacy, () => Promise.reject(new Error('disk full')));
  log.write('line\n');
  await expect(log.end()).rejects.toThrow('disk full');
});
