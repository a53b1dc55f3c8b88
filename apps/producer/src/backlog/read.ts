import { extname } from 'node:path';
import { UserError } from '#shared/errors';
import { oneLine } from '#shared/text';
import type { Format, Reading, ReadOptions } from './format.ts';
import { readSourceText, type SourceText } from './source-text.ts';

export const GITHUB_PREFIX = 'github:';

/** Reads a file or folder in whichever format its content shows. undefined if it does not exist. */
export async function readBacklog(source: string, options: Omit<ReadOptions, 'warn'>): Promise<Reading | undefined> {
  const warnings: string[] = [];
  const warn = (message: string) => void warnings.push(oneLine(message));
  async function readAs<Input>(input: Input, formats: Format<Input>[], paths = [source]): Promise<Reading> {
    const format = formats.find((candidate) => candidate.recognises(input));
    const drafts = (await format?.read(input, { ...options, warn })) ?? [];
    return { format: format?.name ?? 'unknown', paths, drafts, warnings };
  }

  const file = await readSourceText(options.files, source);
  if (!file) {
    if (!(await options.files.list(source))) return undefined;
    const { openFolder, backlogMd } = await import('./formats/backlog-md.ts');
    const folder = await openFolder(source, options.files, warn);
    return readAs(folder, [backlogMd], folder.paths);
  }
  const syntax = syntaxOf(file);
  if (syntax === 'markdown') {
    const { parseOutline, markdownFormats } = await import('./formats/markdown-formats.ts');
    return readAs(parseOutline(file), markdownFormats);
  }
  const { yamlFormats, jsonFormats, jsonLinesFormats } = await import('./formats/data-formats.ts');
  if (syntax === 'yaml') return readAs((await import('./syntax/yaml.ts')).parseYaml(file), yamlFormats);
  const { parseJson, parseJsonLines } = await import('./syntax/json.ts');
  return syntax === 'json' ? readAs(parseJson(file), jsonFormats) : readAs(parseJsonLines(file), jsonLinesFormats);
}

export const noTasksIn = (source: string, hints: string[] = []): UserError =>
  new UserError(
    [
      `${source} has no tasks. Sluice looked for "- [ ]" boxes outside code fences and acceptance criteria, ` +
        'queue.md sections, a "tasks" or "userStories" list, beads issues and Backlog.md task files.',
      ...hints,
    ].join('\n'),
  );

/** The syntax follows from the name where that is telling, and else from how the file starts. */
function syntaxOf({ path, text }: SourceText) {
  const extension = extname(path).toLowerCase();
  if (/^\.(?:md|markdown)$/.test(extension) && !/^\s*\{\s*"/.test(text)) return 'markdown';
  if (/^\.ya?ml$/.test(extension)) return 'yaml';
  if (extension === '.jsonl' || /^\s*\{.*\}\s*\n\s*\{/.test(text)) return 'json-lines';
  if (extension === '.json' || /^\s*(?:\{\s*"|\[\s*\{)/.test(text)) return 'json';
  return /^tasks:\s*\n\s*- (?!\[.?\])/im.test(text) ? 'yaml' : 'markdown';
}
