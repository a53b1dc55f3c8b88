import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, onTestFinished, test, vi } from 'vitest';
import { reduce } from '#shared/ledger/reduce';
import { applyChange } from '#shared/ledger/state';
import { say } from '../../../apps/producer/src/cli/output.ts';
import { liveFrame } from '../../../apps/producer/src/view/live-frame.ts';
import { showProgress } from '../../../apps/producer/src/view/progress.ts';
import { card, startRun } from '../../support/ledger.ts';

function busyRun(count: number, limits = {}): any {
  const ledger = startRun(limits);
  const ids = Array.from({ length: count }, (_, index) => `t${index}`);
  for (const [index, id] of ids.entries()) {
    const task = { ...card(id), title: index % 2 ? '주문 엔드포인트를 추가하고 \u001b[2J문서까지 갱신하기' : 'Short' };
    applyChange(ledger, reduce(ledger, { type: 'dispatched', task, token: `run-${id}` } as any));
  }
  const lane = {
    phase: 'implementer',
    agent: 'codex',
    running: true,
    since: 0,
    lastOutputAt: 0,
    lastLine: '수정\u0007 중',
  };
  const workers = [{ runId: 'run', capacity: 1, activities: ids.map((taskId) => ({ ...lane, taskId })) }];
  const tasks = ids.map((id) => ({ id, digest: id, state: 'open' }));
  return { outline: { tasks }, ledger, fleet: { now: 90_000, workers, pauses: [] }, isLive: true };
}

test('the frame shows each lane, the permits, the margins and why anything waits', () => {
  const snapshot = busyRun(2, { blockers: 3, attempts: 15, wallClockSeconds: 600, costUsd: 5, tokens: 2000 });
  Object.assign(snapshot.ledger.run, { mode: 'paused', spend: { costUsd: 0, lanesWithoutCost: 1, tokens: 1500 } });
  const [progress, first, second, ...foot] = liveFrame(snapshot, { columns: 199, rows: 23 });
  expect(progress).toContain('0/2 landed · 2 running · 1m30s');
  expect(first).toMatch(/t0 +Short +implementer \(codex\) +1m30s +silent for 1m30s; 수정 중/);
  expect(stringWidth(second.split('implementer')[0])).toBe(first.indexOf('implementer'));
  expect(foot[0]).toContain('blockers 0/3 · attempts 2/15 · time 1m30s/10m00s · cost ?/$5.00 · tokens 1,500/2,000');
  expect(foot[0]).toContain('permits 2/8 · cost unknown');
  expect(foot[1]).toContain('Paused');
});

test('the cost is unknown, not zero, until an agent at work has reported', () => {
  const frameOf = (count: number) => liveFrame(busyRun(count, { costUsd: 5 }), { columns: 199, rows: 23 }).join();
  expect(frameOf(2)).toContain('cost unknown');
  expect(frameOf(2)).toContain('cost ?/$5.00');
  expect(frameOf(0)).toContain('cost $0.00/$5.00');
});

test('however many tasks run, the frame keeps its foot and accounts for each of them', () => {
  const size = fc.record({ columns: fc.integer({ min: 40, max: 200 }), rows: fc.integer({ min: 5, max: 50 }) });
  const property = fc.property(fc.nat(60), size, (count, { columns, rows }) => {
    const frame = liveFrame(busyRun(count), { columns, rows });
    const hidden = Number(/and (\d+) more/.exec(frame.join())?.[1] ?? 0);
    expect(frame.length).toBeLessThanOrEqual(rows);
    expect(frame.filter((line) => /^ {2}t\d/.test(line)).length + hidden).toBe(count);
    expect(frame.join()).not.toMatch(/\p{Cc}/u);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test('on a terminal, lines fit, what is said is not lost, NO_COLOR holds and the cursor comes back', async () => {
  const { isTTY, columns, rows } = process.stderr;
  Object.assign(process.stderr, { isTTY: true, columns: 50, rows: 24 });
  vi.stubEnv('TERM', 'xterm').stubEnv('NO_COLOR', '1');
  let written = '';
  const write = vi.spyOn(process.stderr, 'write').mockImplementation((text) => Boolean((written += String(text))));
  onTestFinished(() => {
    Object.assign(process.stderr, { isTTY, columns, rows });
    write.mockRestore();
    vi.unstubAllEnvs();
  });

  const progress = showProgress(() => busyRun(2));
  await expect.poll(() => written).toContain('permits');
  const lines = written.split('\n').filter((line) => line.includes('implementer'));
  expect(lines.slice(0, 2).map((line) => stringWidth(line) < 50)).toEqual([true, true]);
  say('last words');
  progress[Symbol.dispose]();
  expect(written.endsWith('last words\n\u001b[?25h')).toBe(true);
  expect(written).not.toMatch(/\[\d+m/);
});
