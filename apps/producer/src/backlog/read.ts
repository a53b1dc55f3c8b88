import { extname } from 'node:path';
import { UserError } from '#shared/errors';
import type { BacklogFiles } from './backlog.ts';
import type { Format, Reading } from './format.ts';
import { readSourceText, type SourceText } from './source-text.ts';

/** Reads a file or folder in whichever format its content shows. undefined if it does not exist. */
export async function readBacklog(source: string, files: BacklogFiles, tag?: string): Promise<Reading | undefined> {
  const warnings: string[] = [];
  async function readAs<Input>(input: Input, formats: Format<Input>[], paths = [source]): Promise<Reading> {
    const format = formats.find((candidate) => candidate.recognises(input));
    if (!format) return { format: 'unknown', paths, drafts: [], warnings };
    const drafts = await format.read(input, { files, tag, warn: (message) => warnings.push(message) });
    return { format: format.name, paths, drafts, warnings };
  }

  const file = await readSourceText(files, source);
  if (!file) return undefined;
  switch (syntaxOf(file)) {
    case 'markdown': {
      const { parseOutline, markdownFormats } = await import('./formats/markdown-formats.ts');
      return readAs(parseOutline(file), markdownFormats);
    }
    default: {
      const { parseYaml, dataFormats } = await import('./formats/data-formats.ts');
      return readAs(parseYaml(file), dataFormats);
    }
  }
}

export const noTasksIn = (source: string, hints: string[] = []): UserError =>
  new UserError(
    [
      `${source} has no tasks. Sluice looked for "- [ ]" boxes outside code fences and acceptance criteria, ` +
        'queue.md sections, a "tasks" or "userStories" list, beads issues and Backlog.md task files.',
      ...hints,
    ].join('\n'),
  );

function syntaxOf({ path, text }: SourceText) {
  const extension = extname(path).toLowerCase();
  if (/^\.ya?ml$/.test(extension)) return 'yaml';
  if (/^\s*\{.*\}[ \t]*\n\s*\{/.test(text) || /^\s*\{.*"issue_type".*\}\s*$/.test(text) || extension === '.jsonl') {
    return 'json-lines';
  }
  if (extension === '.json' || /^\s*(?:\{\s*"|\[\s*\{)/.test(text)) return 'json';
  return !/^\.(?:md|markdown)$/.test(extension) && /^tasks:/im.test(text) ? 'yaml' : 'markdown';
}
