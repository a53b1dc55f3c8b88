import { posix } from 'node:path';
import { z } from 'zod';
import { UserError } from '#shared/errors';
import type { BacklogFiles } from '../backlog.ts';
import type { ReadOptions } from '../format.ts';
import { refuseLargeBacklog } from '../limits.ts';
import { readSourceText, type SourceText, type Splice } from '../source-text.ts';
import { listField, optional, parseFields, textField } from '../syntax/data.ts';
import { parseYaml, parseYamlDocuments } from '../syntax/yaml.ts';

const ROOT_CONFIG = 'backlog.config.yml';

const configSchema = z.object({
  statuses: listField,
  default_status: optional(textField),
  backlog_directory: optional(textField),
});

const frontMatterSchema = z.looseObject({
  id: textField,
  title: textField,
  status: optional(textField),
  dependencies: listField,
  parent_task_id: optional(textField),
});

type Warn = ReadOptions['warn'];

/** A Markdown file, split at the end of its front matter. */
interface Page {
  file: SourceText;
  frontMatter: string;
  text: string;
  isCompleted: boolean;
}

export interface TaskFile extends Pick<Page, 'text' | 'isCompleted'> {
  fields: z.output<typeof frontMatterSchema>;
  location: string;
  setStatus: (word: string) => Splice[];
}

export interface BacklogFolder {
  config: z.output<typeof configSchema>;
  taskFiles: TaskFile[];
  paths: string[];
}

/** `source` is the folder itself or its "tasks" folder. */
export async function openFolder(source: string, files: BacklogFiles, warn: Warn): Promise<BacklogFolder> {
  const inner = posix.join(source, 'tasks');
  const isWhole = (await files.list(inner)) ?? (await files.list(posix.join(source, 'completed')));
  const folder = !isWhole && posix.basename(source) === 'tasks' ? posix.dirname(source) : source;
  const paths =
    isWhole || folder !== source ? ['tasks', 'completed'].map((name) => posix.join(folder, name)) : [source];
  const pages = await readPages(source, paths, files, warn);
  const values = parseYamlDocuments(pages.map((page) => page.frontMatter));
  const taskFiles = pages.flatMap((page, index) => {
    try {
      return taskFileOf(page, values ? values[index] : parseYaml(page.file, page.frontMatter).value);
    } catch (error) {
      return passOver(error, page.isCompleted, warn);
    }
  });
  const configs = [ROOT_CONFIG, posix.join(folder, 'config.yml'), posix.join(folder, 'config.yaml')];
  return { config: await readConfig(files, configs), taskFiles, paths };
}

/** The folder that the configuration at the repository's root names, if any. */
export const configuredFolder = async (files: BacklogFiles): Promise<string | undefined> =>
  (await readConfig(files, [ROOT_CONFIG])).backlog_directory;

async function readConfig(files: BacklogFiles, paths: string[]): Promise<BacklogFolder['config']> {
  for (const path of paths) {
    const file = await readSourceText(files, path);
    if (file) return parseFields(configSchema, parseYaml(file).value ?? {}, file, 0);
  }
  return { statuses: [] };
}

async function readPages(source: string, folders: string[], files: BacklogFiles, warn: Warn): Promise<Page[]> {
  const pages: Page[] = [];
  let size = 0;
  for (const [index, folder] of folders.entries()) {
    const isCompleted = index > 0;
    for (const name of (await files.list(folder)) ?? []) {
      if (!/^(?!\.|readme).*\.md$/i.test(name)) continue;
      try {
        const file = await readSourceText(files, posix.join(folder, name));
        size += file?.text.length ?? 0;
        if (file) pages.push(...pageOf(file, isCompleted));
      } catch (error) {
        passOver(error, isCompleted, warn);
      }
      refuseLargeBacklog(source, size);
    }
  }
  return pages;
}

function pageOf(file: SourceText, isCompleted: boolean): Page[] {
  const [whole, written] = /^(\s*---[ \t]*\n[^]*?\n)---[ \t]*(?:\n|$)/.exec(file.text) ?? [];
  if (!whole || !written) {
    if (!/^[a-z]+-\d/i.test(posix.basename(file.path))) return [];
    throw file.errorAt(0, 'a task file must start with its id and title, between two "---" lines.');
  }
  // Backlog.md allows "assignee: @name", which YAML does not.
  const frontMatter = written.replace(/^(?:assignee|reporter):.*(?:\n[ \t]*- .*)*/gm, (lines) =>
    lines.replaceAll('@', '_'),
  );
  return [{ file, frontMatter, text: file.text.slice(whole.length), isCompleted }];
}

function taskFileOf({ file, frontMatter, text, isCompleted }: Page, value: unknown): TaskFile {
  return {
    fields: parseFields(frontMatterSchema, value, file, 0),
    location: file.locate(0),
    text,
    isCompleted,
    setStatus: (word) =>
      parseYaml(file, frontMatter)
        .placesAt([])
        .map((place) => place.set('status', word)),
  };
}

/** A damaged file among the completed ones is no reason to refuse the open tasks. */
function passOver(error: unknown, isCompleted: boolean, warn: Warn): [] {
  if (!isCompleted || !(error instanceof UserError)) throw error;
  warn(error.message);
  return [];
}
