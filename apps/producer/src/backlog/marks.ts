import { UserError } from '#shared/errors';
import type { BacklogFiles, FileEdit, Task } from './backlog.ts';
import { GITHUB_PREFIX, readBacklog } from './read.ts';
import type { SourceText, Splice } from './source-text.ts';
import { tasksOf } from './tasks.ts';

export interface MarkRequest {
  source: string;
  tag?: string | undefined;
  files: BacklogFiles;
  isDone: (task: Task) => boolean;
}

/** The edits that mark tasks done in the backlog as it is now. Nothing is written. */
export async function markDone(request: MarkRequest): Promise<{ edits: FileEdit[]; marked: Task[] }> {
  const { source, tag, files, isDone } = request;
  const reading = source.startsWith(GITHUB_PREFIX)
    ? undefined
    : await readBacklog(source, { files, tag, isMarking: true });
  const drafts = reading?.drafts ?? [];
  // A problem with some other task, such as one that the user is still writing, does not stop a mark.
  const { tasks } = tasksOf(drafts);
  const marked = new Set(tasks.filter((task) => task.status.state !== 'done' && isDone(task)));
  const edits = editsOf(tasks.flatMap((task, index) => (marked.has(task) ? (drafts[index]?.mark() ?? []) : [])));
  if (marked.size > 0) await proveMarks(request, edits, tasks, marked);
  return { edits, marked: [...marked] };
}

function editsOf(splices: Splice[]): FileEdit[] {
  const byFile = new Map<SourceText, Splice[]>(splices.map(({ file }) => [file, []]));
  for (const splice of splices) byFile.get(splice.file)?.push(splice);
  return [...byFile].map(([file, own]) => ({ path: file.path, content: file.edit(own) }));
}

/** Reads the result back, because one value can serve several tasks, as through a YAML anchor. */
async function proveMarks({ source, tag, files }: MarkRequest, edits: FileEdit[], before: Task[], marked: Set<Task>) {
  const contents = new Map(edits.map(({ path, content }) => [path, content]));
  const edited: BacklogFiles = {
    read: async (path) => contents.get(path) ?? files.read(path),
    list: (folder) => files.list(folder),
  };
  const { tasks: after } = tasksOf((await readBacklog(source, { files: edited, tag, isMarking: true }))?.drafts ?? []);
  const wrong = before.find((task, index) => {
    const now = after[index];
    const shouldBeDone = marked.has(task) || task.status.state === 'done';
    return now?.id !== task.id || now.identity !== task.identity || (now.status.state === 'done') !== shouldBeDone;
  });
  if (wrong) {
    throw new UserError(
      `${wrong.location}: this task shares its status with another, so neither can be marked alone. Give each its own.`,
    );
  }
}
