import { posix } from 'node:path';
import { z } from 'zod';
import { UserError } from '#shared/errors';
import type { BacklogFiles } from '../backlog.ts';
import { refuseLargeBacklog } from '../limits.ts';
import { readSourceText } from '../source-text.ts';
import { type Item, isFields, listField, optional, parseFields, textField } from '../syntax/data.ts';
import { parseYaml } from '../syntax/yaml.ts';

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

export interface TaskFile extends Item<z.output<typeof frontMatterSchema>> {
  text: string;
  isCompleted: boolean;
}

export interface BacklogFolder {
  config: z.output<typeof configSchema>;
  taskFiles: TaskFile[];
  paths: string[];
}

/** `source` is the folder itself or its "tasks" folder. */
export async function openFolder(
  source: string,
  files: BacklogFiles,
  warn: (message: string) => void,
): Promise<BacklogFolder> {
  const inner = posix.join(source, 'tasks');
  const isWhole = (await files.list(inner)) ?? (await files.list(posix.join(source, 'completed')));
  const folder = !isWhole && posix.basename(source) === 'tasks' ? posix.dirname(source) : source;
  const paths =
    isWhole || folder !== source ? ['tasks', 'completed'].map((name) => posix.join(folder, name)) : [source];
  const taskFiles: TaskFile[] = [];
  let size = 0;
  for (const [index, path] of paths.entries()) {
    for (const name of (await files.list(path)) ?? []) {
      if (!/^[^.].*\.md$/i.test(name)) continue;
      try {
        const taskFile = await readTaskFile(files, posix.join(path, name), index > 0);
        if (taskFile) taskFiles.push(taskFile);
        size += taskFile?.text.length ?? 0;
      } catch (error) {
        if (index === 0 || !(error instanceof UserError)) throw error;
        warn(error.message);
      }
      refuseLargeBacklog(source, size);
    }
  }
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

async function readTaskFile(files: BacklogFiles, path: string, isCompleted: boolean): Promise<TaskFile | undefined> {
  const file = await readSourceText(files, path);
  const [whole, frontMatter] = /^(\s*---[ \t]*\n[^]*?\n)---[ \t]*(?:\n|$)/.exec(file?.text ?? '') ?? [];
  if (file && !whole && /^[a-z]+-\d/i.test(posix.basename(path))) {
    throw file.errorAt(0, 'a task file must start with its id and title, between two "---" lines.');
  }
  if (!file || !whole || !frontMatter) return undefined;
  // Backlog.md allows "assignee: @name", which YAML does not.
  const data = parseYaml(
    file,
    frontMatter.replace(/^(?:assignee|reporter):.*(?:\n[ \t]*- .*)*/gm, (lines) => lines.replaceAll('@', '_')),
  );
  const [place] = data.placesAt([]);
  if (!place || !isFields(data.value) || (/^readme/i.test(posix.basename(path)) && !data.value.id)) return undefined;
  const fields = parseFields(frontMatterSchema, data.value, file, place.offset);
  return { fields, place, location: file.locate(0), text: file.text.slice(whole.length), isCompleted };
}
