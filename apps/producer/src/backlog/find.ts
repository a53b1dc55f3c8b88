import { posix } from 'node:path';
import { messageOf, UserError } from '#shared/errors';
import { shellWord } from '#shared/text';
import type { BacklogFiles } from './backlog.ts';
import { readBacklog } from './read.ts';

/** Names match in any letter case. */
const USUAL_PLACES = [
  'tasks.yaml',
  'tasks.yml',
  'tasks.md',
  'TODO.md',
  'PRD.md',
  'BACKLOG.md',
  'queue.md',
  'tasks/queue.md',
  'specs/*/tasks.md',
  'prd.json',
  'scripts/ralph/prd.json',
  'tasks/prd.json',
  '.taskmaster/tasks/tasks.json',
  'tasks/tasks.json',
  'tasks.json',
  'backlog',
  '.backlog',
  '.beads/issues.jsonl',
  '.beads/beads.jsonl',
];

/** The one usual place that holds tasks. */
export async function findBacklog(
  files: BacklogFiles,
  tag: string | undefined,
  realPath: (path: string) => string,
): Promise<string> {
  const found = (await Promise.all(USUAL_PLACES.map((place) => pathsAt(files, '.', place.split('/'))))).flat();
  if (await files.read('backlog.config.yml')) {
    const { configuredFolder } = await import('./formats/backlog-md-folder.ts');
    found.push((await configuredFolder(files)) ?? 'backlog');
  }
  const paths = [...new Set(found.map(realPath))];
  const [only] = paths;
  if (only !== undefined && paths.length === 1) return only;

  const fits: { path: string; summary: string }[] = [];
  for (const path of paths) {
    const summary = await summaryOf(path, files, tag);
    if (summary) fits.push({ path, summary });
  }
  const [first] = fits;
  if (first && fits.length === 1) return first.path;
  if (first) {
    const choices = fits.map(({ path, summary }) => `  --tasks ${shellWord(path)}  (${summary})`);
    throw new UserError(
      ['Several backlogs fit. Choose one, here or as "tasks" in sluice.yaml:', ...choices].join('\n'),
    );
  }
  throw new UserError(
    `No backlog with tasks was found. Sluice looked for ${USUAL_PLACES.join(', ')}. ` +
      'Write a tasks.md with lines like "- [ ] Add a health check", or pass --tasks PATH or --tasks github:LABEL.',
  );
}

/** People name a tool's folder for the file in it, and Backlog.md's config.yml for its folder. */
export async function fileMeantBy(path: string, files: BacklogFiles): Promise<string> {
  if (/(?:^|\/)\.?backlog\/config\.ya?ml$/.test(path)) return posix.dirname(path);
  for (const name of ['tasks.md', 'issues.jsonl', 'tasks/tasks.json', 'tasks.json', 'prd.json', 'queue.md']) {
    const [inside] = await pathsAt(files, path, name.split('/'));
    if (inside) return inside;
  }
  return path;
}

async function pathsAt(files: BacklogFiles, folder: string, [segment, ...rest]: string[]): Promise<string[]> {
  if (segment === undefined) return [folder];
  const names = (await files.list(folder)) ?? [];
  const matches = names.filter((name) => segment === '*' || name.toLowerCase() === segment.toLowerCase()).sort();
  return (await Promise.all(matches.map((name) => pathsAt(files, posix.join(folder, name), rest)))).flat();
}

/** A broken backlog still fits: passing over it would run another one that the user did not mean. */
async function summaryOf(path: string, files: BacklogFiles, tag?: string): Promise<string | undefined> {
  try {
    const reading = await readBacklog(path, { files, tag });
    if (!reading?.drafts.length) return undefined;
    const open = reading.drafts.filter((draft) => draft.status.state === 'open');
    return `${reading.format}, ${open.length} of ${reading.drafts.length} open`;
  } catch (error) {
    if (error instanceof UserError) return messageOf(error);
    throw error;
  }
}
