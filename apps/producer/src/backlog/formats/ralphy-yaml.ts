import { z } from 'zod';
import type { Format } from '../format.ts';
import { type DataFile, isFields, listAt, numberField, optional, parseFields } from '../syntax/data.ts';
import { ownKeyOf, readTaskList, taskListPath } from './sluice-yaml.ts';

const groupSchema = z.object({ parallel_group: optional(numberField) });

export const ralphyYaml: Format<DataFile> = {
  name: 'ralphy-yaml',
  recognises: ({ value }) =>
    (listAt(value, taskListPath(value)) ?? []).some(
      (task) => isFields(task) && Object.keys(task).some((key) => ownKeyOf(key) === 'parallel_group'),
    ),
  read: (data) =>
    readTaskList(data, (fields, offset) => {
      const group = parseFields(groupSchema, fields, data.file, offset).parallel_group;
      // To ralphy, group 0 means no group.
      return group ? { index: group, name: `Group ${group}` } : undefined;
    }),
};
