import { distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { UserError } from '#shared/errors';
import { splitPaths } from '../claim.ts';
import type { Draft, Format } from '../format.ts';
import { DONE, OPEN, statusOfWord } from '../status.ts';
import {
  booleanField,
  type DataFile,
  type Fields,
  isFields,
  itemsAt,
  listAt,
  listField,
  optional,
  parseFields,
  priorityField,
  textField,
} from '../syntax/data.ts';
import { renderFields, textsIn, without } from '../syntax/render-fields.ts';

const taskSchema = z.looseObject({
  id: optional(textField),
  title: textField,
  depends_on: listField,
  files: listField,
  validate: listField,
  priority: optional(priorityField),
  completed: optional(booleanField),
  status: optional(textField),
});

/** Our keys, by the spellings that people use for them: in lower case, and with letters only. */
const KEYS = new Map([
  ...[...Object.keys(taskSchema.shape), 'description', 'parallel_group'].map((key) => [lettersOf(key), key] as const),
  ...['dependencies', 'depends', 'deps', 'blockedby', 'needs'].map((key) => [key, 'depends_on'] as const),
  ['done', 'completed'],
  ['file', 'files'],
]);

export const sluiceYaml: Format<DataFile> = {
  name: 'sluice-yaml',
  recognises: ({ value }) => listAt(value, taskListPath(value)) !== undefined,
  read: (data) => readTaskList(data),
};

export const taskListPath = (value: unknown): string[] =>
  isFields(value) ? [Object.keys(value).find((key) => key.toLowerCase() === 'tasks') ?? 'tasks'] : [];

export const ownKeyOf = (key: string): string => KEYS.get(lettersOf(key)) ?? key;

/** `stageOf` is for ralphy, whose files differ from ours only by their groups. */
export function readTaskList(data: DataFile, stageOf?: (fields: Fields, offset: number) => Draft['stage']): Draft[] {
  const path = taskListPath(data.value);
  const context = isFields(data.value) ? renderFields(without(data.value, path)) : '';
  return itemsAt(data, path, z.custom<Fields>(isFields)).map(({ fields: written, place, location }) => {
    const fields = parseFields(taskSchema, withOwnKeys(written, location), data.file, place.offset);
    const { id, title, depends_on, files, validate, priority, completed, status, parallel_group, ...others } = fields;
    const body = renderFields(others);
    const spelling = (own: string) => Object.keys(written).find((key) => ownKeyOf(key) === own) ?? own;
    const marksStatus = status !== undefined && completed === undefined;
    return {
      id,
      title,
      body,
      context,
      prose: textsIn(others),
      identity: `${title}\n${body}`,
      status: completed ? DONE : status === undefined ? OPEN : statusOfWord(status),
      dependsOn: depends_on,
      stage: stageOf?.({ parallel_group }, place.offset),
      priority,
      claim: files.flatMap(splitPaths),
      validate,
      location,
      mark: () => [marksStatus ? place.set(spelling('status'), 'done') : place.set(spelling('completed'), true)],
    };
  });
}

/** Unknown keys go to the prompt, so a misspelt one would silently lose an order or a check. */
function withOwnKeys(written: Fields, location: string): Fields {
  const fields: Fields = {};
  for (const [key, value] of Object.entries(written)) {
    const own = ownKeyOf(key);
    if (Object.hasOwn(fields, own)) throw new UserError(`${location}: "${key}" repeats "${own}". Keep one of them.`);
    if (!KEYS.has(lettersOf(key))) {
      const meant = ['depends_on', 'completed', 'validate', 'priority'].find(
        (known) => distance(lettersOf(known), lettersOf(key)) === 1,
      );
      if (meant) throw new UserError(`${location}: unknown key "${key}". Did you mean "${meant}"?`);
    }
    fields[own] = value;
  }
  return fields;
}

function lettersOf(key: string): string {
  return key.toLowerCase().replace(/[\s_-]/g, '');
}
