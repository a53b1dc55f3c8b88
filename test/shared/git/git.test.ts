import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Git } from '#shared/git/git';

function gitInEmptyFolder() {
  const cwd = mkdtempSync(join(tmpdir(), 'sluice-test-git-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  return { cwd, git: new Git({ cwd }) };
}

test('the words of two joined commands stay text, past the ninth too', async () => {
  const { cwd, git } = gitInEmptyFolder();
  const value = `a  "b" 'c' $(touch made) \`touch made\` $HOME * ;\n\\ end`;
  const config = ['config', '--file', 'settings'];
  const first = ['-c', 'a.b=c', '-c', 'd.e=f', ...config, 'some.key', value];
  expect(await git.runBoth(first, [...config, 'some.key'])).toBe(value);
  expect(existsSync(join(cwd, 'made'))).toBe(false);
});

test('the second does not run if the first fails, and either failure rejects', async () => {
  const { cwd, git } = gitInEmptyFolder();
  const failing = ['hash-object', 'no-such-file'];
  await expect(git.runBoth(failing, ['config', '--file', 'settings', 'a.b', 'c'])).rejects.toThrow('no-such-file');
  expect(existsSync(join(cwd, 'settings'))).toBe(false);
  await expect(git.runBoth(['version'], failing)).rejects.toThrow('no-such-file');
});
