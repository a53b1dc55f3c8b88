import { isAbsolute } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Completion, backlogsIn, marksMessage } from '#shared/git/trailers';
import type { BacklogFiles, FileEdit } from '../backlog/backlog.ts';
import { markDone } from '../backlog/marks.ts';
import { taskDigest } from '../plan/arrange.ts';
import { type BacklogPlace, backlogPlaceSchema } from '../plan/outline.ts';
import { CommitFiles } from './commit-files.ts';
import type { History } from './history.ts';
import type { UserRepository } from './user-repository.ts';

export interface Marking {
  backlogs: readonly BacklogPlace[];
  completions: readonly Completion[];
  /** The digests of tasks that a person counts as done. */
  excused: ReadonlySet<string>;
}

/** The given backlogs, and any others that the result branch has marks for. */
export function backlogsToMark(history: History, given: readonly (BacklogPlace | undefined)[]): BacklogPlace[] {
  const earlier = history.ahead.filter(({ kind }) => kind === 'marks').flatMap(({ message }) => backlogsIn(message));
  const places = [...given, ...earlier].flatMap((place) => backlogPlaceSchema.safeParse(place).data ?? []);
  const same = (a: BacklogPlace, b: BacklogPlace) => isDeepStrictEqual([a.source, a.tag], [b.source, b.tag]);
  return places.filter((place, index) => places.findIndex((other) => same(place, other)) === index);
}

/** The edits that mark the backlogs, and the completions that they retire. */
export async function markEdits(files: BacklogFiles, { backlogs, completions, excused }: Marking) {
  const completed = new Set(completions.map(({ digest }) => digest));
  const edits = new Map<string, FileEdit>();
  const marked = new Set<string>();
  // Two tags of one file are two backlogs.
  const edited: BacklogFiles = {
    read: async (path) => edits.get(path)?.content ?? files.read(path),
    list: (folder) => files.list(folder),
  };
  for (const { source, tag } of backlogs) {
    const isDone = (digest: string) => completed.has(digest) || excused.has(digest);
    const result = await markDone({ source, tag, files: edited, isDone: (task) => isDone(taskDigest(source, task)) });
    for (const edit of result.edits) edits.set(edit.path, edit);
    for (const task of result.marked) marked.add(taskDigest(source, task));
  }
  return { edits: [...edits.values()], retired: completions.filter(({ digest }) => marked.has(digest)) };
}

/** A commit of done marks on top of `onto`, if there are any to make. A backlog with uncommitted changes gets none. */
export async function commitMarks(
  repository: UserRepository,
  onto: string,
  marking: Marking,
): Promise<string | undefined> {
  const { clone, author } = repository;
  const backlogs: BacklogPlace[] = [];
  for (const place of marking.backlogs) if (await isCommitted(repository, place.source)) backlogs.push(place);
  if (backlogs.length === 0 || marking.completions.length + marking.excused.size === 0) return undefined;

  const files = await CommitFiles.open(clone, onto);
  const { edits, retired } = await markEdits(files, { ...marking, backlogs });
  if (edits.length === 0) return undefined;
  return clone.commit({
    tree: await files.treeWith(edits),
    parents: [onto],
    message: marksMessage(retired, backlogs),
    author,
  });
}

async function isCommitted({ checkout }: UserRepository, source: string): Promise<boolean> {
  if (isAbsolute(source) || source.startsWith('github:')) return false;
  return (
    (await checkout.git.text(['status', '--porcelain', '--untracked-files=normal', '--', `:(literal)${source}`])) === ''
  );
}
