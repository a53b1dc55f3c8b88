import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { openCheckout } from '#shared/git/checkout';
import { openClone } from '#shared/git/create-clone';
import { joinTrees } from '#shared/git/join-trees';
import { applyOnto, merge } from '#shared/git/merge';
import { safeName } from '#shared/git/refs';
import { createProject } from '../../support/project.ts';

type Files = Record<string, string | null>;

async function openTestClone() {
  const project = createProject();
  const clone = await openClone(join(project.scratch, 'clone.git'), await openCheckout(project.root));
  onTestFinished(() => clone.close());
  let count = 0;
  /** Commits edits on a parent. null deletes a path. */
  async function commit(edits: Files, parent?: string) {
    const ref = `refs/test/${count++}`;
    const changes = Object.entries(edits).map(([path, text]) =>
      text === null
        ? `D ${JSON.stringify(path)}\n`
        : `M 100644 inline ${JSON.stringify(path)}\ndata ${Buffer.byteLength(text)}\n${text}\n`,
    );
    const header = `commit ${ref}\nmark :1\ncommitter T <t@example.com> 0 +0000\ndata 0\n${parent ? `from ${parent}\n` : ''}`;
    return clone.git.text(['fast-import', '--quiet'], { input: `${header}${changes.join('')}\nget-mark :1\n` });
  }
  return { clone, commit };
}

test('joining trees gives what git merge-tree gives, or leaves the merge to it', async () => {
  const { clone, commit } = await openTestClone();
  const path = fc.constantFrom('a', 'a.x', 'a/b', 'a/c', 'd/e/f', 'd/e/g', 'd/h', 'i/j', 'i/k', '한 글/l', 'm');
  const edits = fc.dictionary(path, fc.option(fc.constantFrom('one\n', 'two\n', 'three\n'), { freq: 3 }), {
    minKeys: 1,
    maxKeys: 3,
  });
  const base = await commit({ 'a/b': 'one\n', 'd/e/f': 'two\n', 'd/h': 'three\n', m: 'one\n', z: 'z' });
  let joinedCount = 0;
  await fc.assert(
    fc.asyncProperty(edits, edits, async (ourEdits, theirEdits) => {
      const [ours, theirs] = [await commit(ourEdits, base), await commit(theirEdits, base)];
      const joined = await joinTrees(
        clone,
        await clone.treeOf(base),
        await clone.treeOf(ours),
        await clone.treeOf(theirs),
      );
      if (!joined) return;
      joinedCount += 1;
      expect(await merge(clone, ours, theirs)).toEqual({ tree: joined, conflicts: [] });
    }),
    { seed: 7, numRuns: 120 },
  );
  expect(joinedCount).toBeGreaterThan(30);
});

test('a change applies onto a commit that does not descend from its base', async () => {
  const { clone, commit } = await openTestClone();
  const base = await commit({ list: '1\n2\n3\n4\n5\n', dropped: 'x' });
  const change = await commit({ list: '1\n2\n3\n4\nfive\n' }, base);
  const { tree, conflicts } = await applyOnto(
    clone,
    { base, commit: change },
    await commit({ list: 'one\n2\n3\n4\n5\n' }),
  );
  expect(conflicts).toEqual([]);
  expect(await clone.git.text(['ls-tree', '--name-only', tree])).toBe('list');
  expect(await clone.git.text(['show', `${tree}:list`])).toBe('one\n2\n3\n4\nfive');
});

test('each file of a diff gets its own added lines, whatever they look like', async () => {
  const { clone, commit } = await openTestClone();
  const base = await commit({ gone: 'gone\n', old: 'moved\n'.repeat(20) });
  const tricky = '++ b/x\ndiff --git a/y b/y\n\rdiff --git a/z b/z\n@@ -1 +1 @@';
  const changed = await commit(
    {
      'a "b"\n': `${tricky}\n`,
      binary: 'x\0secret\n',
      empty: '',
      gone: null,
      old: null,
      renamed: 'moved\n'.repeat(20),
      z: 'last\n',
    },
    base,
  );
  expect(await clone.changes(base, changed)).toMatchObject([
    { path: 'a "b"\n', addedText: tricky },
    { path: 'binary', addedText: 'x\0secret' },
    { path: 'empty', addedText: '' },
    { path: 'gone', deleted: true },
    { path: 'renamed', from: 'old', addedText: '' },
    { path: 'z', addedText: 'last' },
  ]);
});

test('different ids never share a name, and every name is plain', () => {
  const id = fc.oneof(
    fc.string({ minLength: 1, maxLength: 80 }),
    fc.string({ unit: fc.constantFrom('a', '-', '/', '.', '한'), minLength: 1 }),
  );
  fc.assert(
    fc.property(id, id, (one, other) => {
      expect(safeName(one)).toMatch(/^\w[\w-]*$/);
      expect(safeName(one) === safeName(other)).toBe(one === other);
      expect(safeName(safeName(one)) === safeName(one)).toBe(safeName(one) === one);
    }),
    { seed: 1, numRuns: 500 },
  );
});
