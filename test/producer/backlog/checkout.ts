import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { Task } from '../../../apps/producer/src/backlog/backlog.ts';
import { checkoutFiles } from '../../../apps/producer/src/backlog/files.ts';
import { loadBacklog } from '../../../apps/producer/src/backlog/load.ts';
import { markDone } from '../../../apps/producer/src/backlog/marks.ts';

type Files = Record<string, string | Uint8Array>;

/** A folder with these files, which is removed after the test. */
export function checkout(files: Files = {}) {
  const root = mkdtempSync(join(tmpdir(), 'sluice-backlog-'));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const write = (more: Files) => {
    for (const [path, content] of Object.entries(more)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content);
    }
  };
  write(files);
  return {
    root,
    write,
    read: (path: string) => readFileSync(join(root, path), 'utf8'),
    load: (tasks?: string, tag?: string) => loadBacklog({ root, tasks, tag }),
    async mark(source: string, isDone: (task: Task) => boolean) {
      const { edits, marked } = await markDone({ source, files: checkoutFiles(root), isDone });
      write(Object.fromEntries(edits.map(({ path, content }) => [path, content])));
      return marked;
    },
  };
}

export const loadFile = (path: string, content: string | Uint8Array) => checkout({ [path]: content }).load(path);

export const tasksIn = async (path: string, content: string) => (await loadFile(path, content)).tasks;

/** The file after every task, or those with the given ids, has been marked. */
export async function markedText(path: string, content: string, ...ids: string[]): Promise<string> {
  const folder = checkout({ [path]: content });
  await folder.mark(path, (task) => ids.length === 0 || ids.includes(task.id));
  return folder.read(path);
}

export const isOneOf = (tasks: Task[]) => (task: Task) =>
  tasks.some(({ id, identity }) => id === task.id && identity === task.identity);

export const statesOf = (tasks: Task[]) => tasks.map((task) => task.status.state);

export const lines = (...texts: string[]) => `${texts.join('\n')}\n`;
