import { z } from 'zod';
import { head, oneLine } from '#shared/text';
import type { Draft, Format } from '../format.ts';
import { DONE, held, OPEN, statusOfWord } from '../status.ts';
import {
  booleanField,
  type DataFile,
  isFields,
  itemsAt,
  listAt,
  listField,
  optional,
  priorityField,
  textField,
} from '../syntax/data.ts';
import { renderFields, textsIn, without } from '../syntax/render-fields.ts';

const DEPENDENCY_KEYS = ['dependsOn', 'depends_on', 'dependencies', 'blockedBy'] as const;

const storySchema = z
  .looseObject({
    id: optional(textField),
    title: optional(textField),
    passes: optional(booleanField),
    status: optional(textField),
    priority: optional(priorityField),
    dependsOn: listField.optional(),
    depends_on: listField.optional(),
    dependencies: listField.optional(),
    blockedBy: listField.optional(),
  })
  .refine((story) => story.title ?? story.description, { path: ['title'], error: 'is missing' });

export const prdJson: Format<DataFile> = {
  name: 'prd-json',
  recognises: ({ value }) => storiesPath(value) !== undefined,
  read(data) {
    const path = storiesPath(data.value) ?? [];
    const context = isFields(data.value) ? renderFields(without(data.value, [...path, 'branchName'])) : '';
    const stories = itemsAt(data, path, storySchema);
    const drafts = stories.map(({ fields, place, location }): Draft => {
      const { id, title, passes, status, priority, ...rest } = fields;
      const others = without(rest, DEPENDENCY_KEYS);
      const criteria = [others.acceptanceCriteria]
        .flat()
        .map((item) => (isFields(item) ? (item.text ?? item.description) : item));
      const flag = ['blocked', 'skipped', 'inProgress'].find((key) => others[key] === true);
      const stated = flag ? held(`it is marked ${flag}`) : statusOfWord(status ?? 'open');
      return {
        id,
        title: title ?? head(oneLine(textsIn(others.description)), 100),
        body: renderFields(others),
        context,
        prose: textsIn(others),
        identity: JSON.stringify([title, others.description, criteria]),
        status: passes ? DONE : passes === false && stated === DONE ? OPEN : stated,
        dependsOn: DEPENDENCY_KEYS.flatMap((key) => fields[key] ?? []),
        priority,
        location,
        mark: () => [passes === undefined && status && !flag ? place.set('status', 'done') : place.set('passes', true)],
      };
    });
    const isGraph = stories.some(({ fields }) => DEPENDENCY_KEYS.some((key) => fields[key] !== undefined));
    if (!isGraph) {
      const rank = ({ priority }: Draft) => priority ?? Number.MAX_VALUE;
      for (const [index, draft] of drafts.toSorted((one, other) => rank(one) - rank(other)).entries()) {
        draft.stage = { index, name: draft.id ?? `Story ${index + 1}` };
      }
    }
    return drafts;
  },
};

/** "userStories", or whichever list has items that say whether they pass. */
function storiesPath(value: unknown): string[] | undefined {
  const paths = isFields(value) ? Object.keys(value).map((key) => [key]) : [[]];
  return (
    paths.find((path) => /^(?:user_?)?stories$/i.test(path[0] ?? '') && listAt(value, path)) ??
    paths.find((path) => listAt(value, path)?.some((item) => isFields(item) && 'passes' in item))
  );
}
