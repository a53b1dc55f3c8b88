import { posix } from 'node:path';
import { z } from 'zod';
import { UserError } from '#shared/errors';
import { oneLine, someOf } from '#shared/text';
import type { Draft, Format, ReadOptions } from '../format.ts';
import { readSourceText } from '../source-text.ts';
import { DONE, statusOfWord } from '../status.ts';
import {
  type DataFile,
  type Fields,
  isFields,
  itemsAt,
  listAt,
  listField,
  optional,
  priorityOf,
  textField,
} from '../syntax/data.ts';
import { parseJson } from '../syntax/json.ts';
import { renderFields, textsIn, without } from '../syntax/render-fields.ts';

const DEFAULT_TAG = 'master';
const BOOKKEEPING = ['createdAt', 'updatedAt', 'parentId', 'parentTaskId', 'recommendedSubtasks', 'expansionPrompt'];

const taskSchema = z.looseObject({
  id: textField,
  title: textField,
  status: optional(textField),
  dependencies: listField,
  subtasks: optional(z.array(z.unknown(), 'must be a list')),
});

const stateSchema = z.object({ currentTag: z.string() });

export const taskMaster: Format<DataFile> = {
  name: 'task-master',
  recognises: ({ value }) =>
    listAt(value, ['tasks'])?.some(
      (task) =>
        isFields(task) && 'id' in task && !('completed' in task) && ('status' in task || 'testStrategy' in task),
    ) ?? tagsOf(value).length > 0,
  async read(data, options) {
    return (await chooseTags(data, options)).flatMap((tag) => readTag(data, tag));
  },
};

/** The tasks of a legacy file, which has no tags, count as the default tag's. */
const pathOf = (value: unknown, tag: string) =>
  tag === DEFAULT_TAG && listAt(value, ['tasks']) ? ['tasks'] : [tag, 'tasks'];

const tagsOf = (value: unknown): string[] =>
  [...new Set([DEFAULT_TAG, ...Object.keys(isFields(value) ? value : {})])].filter((tag) =>
    listAt(value, pathOf(value, tag)),
  );

async function chooseTags({ file, value }: DataFile, { tag, files, isMarking }: ReadOptions): Promise<string[]> {
  const tags = tagsOf(value);
  const filled = tags.filter((name) => listAt(value, pathOf(value, name))?.length);
  const choices = `Set "tasks_tag" to one of: ${oneLine(someOf(filled, 20))}.`;
  if (tag !== undefined) {
    if (!tags.includes(tag)) throw new UserError(`${file.path} has no tag "${tag}". ${choices}`);
    return [tag];
  }
  // The current tag may have changed since the run. A task's identity holds its tag, so it is found in any of them.
  if (isMarking || filled.length <= 1) return filled;
  const state = await readSourceText(files, posix.join(file.path, '../../state.json'));
  const current = stateSchema.safeParse(state && parseJson(state).value).data?.currentTag ?? DEFAULT_TAG;
  if (!filled.includes(current)) throw new UserError(`${file.path} has no tasks under "${current}". ${choices}`);
  return [current];
}

function readTag(data: DataFile, tag: string): Draft[] {
  const items = itemsAt(data, pathOf(data.value, tag), taskSchema);
  const subtasksById = new Map(items.map(({ fields }) => [fields.id, (fields.subtasks ?? []).filter(isFields)]));
  const holder = isFields(data.value) ? (data.value[tag] ?? data.value) : undefined;
  const metadata = isFields(holder) && isFields(holder.metadata) ? holder.metadata : {};
  const context = renderFields({
    description: metadata.description,
    project: metadata.projectName,
    source: metadata.sourceFile,
  });

  return items.map(({ fields, place, location }) => {
    const { id, title, status = 'pending', dependencies, priority, subtasks = [], ...rest } = fields;
    const others = {
      ...without(rest, BOOKKEEPING),
      subtasks: subtasks.map((sub) => (isFields(sub) ? without(sub, BOOKKEEPING) : sub)),
    };
    return {
      id,
      title,
      body: renderFields(others),
      context,
      prose: textsIn(others),
      identity: [tag, title, rest.description, rest.details].map(textsIn).join('\n'),
      status: statusOfWord(status),
      dependsOn: dependencies.flatMap((name) => taskMeantBy(name, id, subtasksById)),
      priority: priorityOf(priority) ?? priorityOf('medium'),
      location,
      mark: () => [place.set('status', 'done')],
    };
  });
}

/** "3.2" is a subtask, which is done together with task 3 unless it is done already. */
function taskMeantBy(name: string, dependant: string, subtasksById: Map<string, Fields[]>): string[] {
  const [parent = '', number] = name.split('.');
  if (subtasksById.has(name) || !subtasksById.has(parent)) return [name];
  const subtask = subtasksById.get(parent)?.find(({ id }) => [number, name].includes(textField.safeParse(id).data));
  return parent === dependant || statusOfWord(textsIn(subtask?.status)) === DONE ? [] : [parent];
}
