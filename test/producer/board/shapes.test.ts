import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { fileDiffOf } from '../../../apps/producer/src/board/diff.ts';
import { layoutOf } from '../../../apps/producer/src/board/layout.ts';
import { readLogWindow } from '../../../apps/producer/src/board/log-window.ts';
import { inRows } from '../../../apps/producer/src/board/timeline.ts';

const SEEDED = { seed: 1, numRuns: 50 };

test('the layout places every task once, and each edge points to a later column', () => {
  const backlogs = fc.array(fc.record({ needs: fc.array(fc.nat(), { maxLength: 2 }), done: fc.boolean() }));
  const holds = (backlog, staged: boolean) => {
    const { columns, edges, loose } = layoutOf(
      backlog.map(({ needs, done }, index) => ({
        id: `t${index}`,
        state: done ? 'done' : 'open',
        dependsOn: index > 0 ? needs.map((need) => `t${need % index}`) : [],
        stage: staged ? { index: index >> 1, name: `Stage ${index >> 1}` } : undefined,
      })),
    );
    const placed = [...columns.flatMap(({ nodes }) => nodes), ...loose].filter((node) => node >= 0);
    expect(placed.toSorted((a, b) => a - b)).toEqual([...backlog.keys()]);
    const columnOf = (node: number) => columns.findIndex(({ nodes }) => nodes.includes(node));
    for (const [from, to] of edges) expect(columnOf(from)).toBeLessThan(columnOf(to));
  };
  fc.assert(fc.property(backlogs, fc.boolean(), holds), SEEDED);
});

test('lanes in one row never overlap, and there are only as many rows as lanes at once', () => {
  const span = fc.tuple(fc.nat(30), fc.nat(10)).map(([from, length]) => ({ from, to: from + length + 1 }));
  const holds = (spans) => {
    const bars = inRows(spans);
    const rowsAt = (time: number) => bars.filter(({ from, to }) => from <= time && time < to).map(({ row }) => row);
    const moments = bars.map(({ from }) => rowsAt(from));
    for (const rows of moments) expect(new Set(rows).size).toBe(rows.length);
    expect(new Set(moments.flat()).size).toBe(Math.max(0, ...moments.map((rows) => rows.length)));
  };
  fc.assert(fc.property(fc.array(span), holds), SEEDED);
});

test('paging back through a log gives all of it, with no character split', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'sluice-log-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, 'task.log');
  const holds = async (log: string) => {
    writeFileSync(path, log);
    let [read, before] = ['', Infinity];
    while (before > 0) {
      const { text, start } = await readLogWindow(path, before, 9);
      [read, before] = [text + read, start];
    }
    expect(read).toBe(log);
  };
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: fc.constantFrom('a', '\n', '한', '🌊'), maxLength: 40 }), holds),
    SEEDED,
  );
});

test('a diff numbers its lines, spells out hidden codes and counts what it leaves out', () => {
  const patch = 'diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -7,2 +9,3 @@\n same\n--- old\n+new\u202e\n+more\n';
  expect(fileDiffOf({ path: 'f', deleted: false, gitlink: false, addedText: '', patch }, 4)).toEqual({
    name: 'f',
    added: 2,
    removed: 1,
    linesLeftOut: 1,
    lines: [
      { kind: 'note', text: '@@ -7,2 +9,3 @@' },
      { kind: 'same', number: 9, text: 'same' },
      { kind: 'removed', number: 8, text: '-- old' },
      { kind: 'added', number: 10, text: 'new<U+202E>' },
    ],
  });
});
