import type { Task } from '../backlog.ts';
import type { Draft, Format } from '../format.ts';
import { DONE, held, OPEN, statusOfWord } from '../status.ts';
import { identityOfText } from '../syntax/box.ts';
import { priorityOf } from '../syntax/data.ts';
import { renderFields, without } from '../syntax/render-fields.ts';
import type { BacklogFolder, TaskFile } from './backlog-md-folder.ts';

export { openFolder } from './backlog-md-folder.ts';

const BOOKKEEPING = 'id title status dependencies priority ordinal assignee reporter created_date updated_date'.split(
  ' ',
);

export const backlogMd: Format<BacklogFolder> = {
  name: 'backlog-md',
  recognises: () => true,
  read({ config, taskFiles }, { warn }) {
    const { statusOf, doneWord } = vocabularyOf(config);
    const sorted = inBoardOrder(taskFiles);
    const find = finderOf(sorted);
    const drafts = new Map(
      sorted.map((taskFile): [TaskFile, Draft] => {
        const { fields, setStatus, location, isCompleted } = taskFile;
        const text = bodyOf(taskFile);
        const parent = find(fields.parent_task_id);
        const missing = fields.dependencies.find((name) => !find(name));
        let status = isCompleted ? DONE : statusOf(fields.status);
        if (status === OPEN && missing) {
          status = held(`it depends on ${missing}, which is not among the tasks`);
          warn(`${location}: ${fields.id} depends on ${missing}, which is not among the tasks.`);
        }
        return [
          taskFile,
          {
            id: fields.id,
            title: fields.title,
            body: `${text}\n\n${renderFields(without(fields, BOOKKEEPING))}`.trim(),
            context: parent ? `## Part of ${parent.fields.id}: ${parent.fields.title}\n\n${parent.text}` : '',
            identity: identityOfText(
              `${fields.title}\n${text.split(/^## (?:Implementation|Final Summary|Notes|Comments)/m)[0]}`,
            ),
            status,
            dependsOn: fields.dependencies.flatMap((name) => find(name)?.fields.id ?? []),
            priority: priorityOf(fields.priority) ?? priorityOf('medium'),
            location,
            mark: () => setStatus(doneWord),
          },
        ];
      }),
    );
    // A parent sums up its subtasks, so it runs after them, unless something is known to need it first.
    const needed = new Set(
      [...drafts.values()].flatMap((draft) => (draft.status === DONE ? [] : (draft.dependsOn ?? []))),
    );
    for (const [taskFile, draft] of drafts) {
      const parentFile = find(taskFile.fields.parent_task_id);
      const parent = parentFile && drafts.get(parentFile);
      if (!parent || parent === draft || draft.status === DONE) continue;
      if (needed.has(parentFile.fields.id) && dependsOn(taskFile, parentFile, find)) continue;
      (parent.after ??= []).push(taskFile.fields.id);
    }
    return [...drafts.values()];
  },
};

const bodyOf = ({ text }: TaskFile) => text.replace(/^<!-- [A-Z_:]+:(?:BEGIN|END) -->[ \t]*\n?/gm, '').trim();

/** To Backlog.md the last status means finished, and new tasks get the default one. */
function vocabularyOf({ statuses, default_status = statuses[0] }: BacklogFolder['config']) {
  const same = (one: string, other?: string) =>
    one.replace(/\s/g, '').toLowerCase() === other?.replace(/\s/g, '').toLowerCase();
  const last = statuses.at(-1);
  const hasOpenWord = statuses.some((word) => statusOfWord(word) === OPEN);
  return {
    doneWord: statuses.findLast((word) => statusOfWord(word) === DONE) ?? last ?? 'Done',
    statusOf: (word = default_status ?? 'To Do'): Task['status'] => {
      if (same(word, last)) return DONE;
      return !hasOpenWord && same(word, default_status) ? OPEN : statusOfWord(word);
    },
  };
}

function inBoardOrder(taskFiles: TaskFile[]): TaskFile[] {
  return taskFiles
    .map((taskFile) => ({
      taskFile,
      ordinal: Number(taskFile.fields.ordinal ?? Number.NaN),
      id: taskFile.fields.id.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(12, '0')),
    }))
    .map((entry) => (Number.isNaN(entry.ordinal) ? { ...entry, ordinal: Number.MAX_VALUE } : entry))
    .sort((one, other) => one.ordinal - other.ordinal || (one.id < other.id ? -1 : 1))
    .map(({ taskFile }) => taskFile);
}

type Finder = (name: string | undefined) => TaskFile | undefined;

/** Leading zeros do not count, and a reference may still have the prefix that the project used before. */
function finderOf(taskFiles: TaskFile[]): Finder {
  const keyOf = (id: string) => id.toLowerCase().replace(/(?<!\d)0+(?=\d)/g, '');
  const numberOf = (id: string) => keyOf(id).replace(/^\D*/, '');
  const byId = new Map(taskFiles.map((taskFile) => [keyOf(taskFile.fields.id), taskFile]));
  const byNumber = new Map(taskFiles.map((taskFile) => [numberOf(taskFile.fields.id), taskFile]));
  return (name = '') =>
    byId.get(keyOf(name)) ?? (/^(?:task-)?\d/i.test(name) ? byNumber.get(numberOf(name)) : undefined);
}

function dependsOn(taskFile: TaskFile, target: TaskFile, find: Finder): boolean {
  const reached = new Set([taskFile]);
  for (const { fields } of reached) {
    for (const dependency of fields.dependencies.map(find)) if (dependency) reached.add(dependency);
    if (reached.has(target)) return true;
  }
  return false;
}
