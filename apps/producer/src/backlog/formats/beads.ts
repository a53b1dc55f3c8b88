import { z } from 'zod';
import type { Task } from '../backlog.ts';
import type { Draft, Format } from '../format.ts';
import type { Splice } from '../source-text.ts';
import { held, OPEN, statusOfWord } from '../status.ts';
import { type DataFile, type Item, isFields, itemsAt, optional, priorityOf, textField } from '../syntax/data.ts';
import { renderFields, textsIn, without } from '../syntax/render-fields.ts';

const issueSchema = z.looseObject({
  id: textField,
  title: textField,
  status: optional(textField),
  issue_type: optional(textField),
  updated_at: optional(textField),
  defer_until: optional(textField),
  dependencies: optional(z.array(z.object({ depends_on_id: textField, type: optional(textField) }), 'must be a list')),
});
type Issue = z.output<typeof issueSchema>;

/** An export also holds a header, memories and deleted issues. */
const isIssue = (line: unknown) =>
  !isFields(line) || !('_schema' in line || (line._type ?? 'issue') !== 'issue' || line.status === 'tombstone');

const NOT_WORK = ['epic', 'gate', 'molecule', 'message', 'merge-request', 'agent', 'role', 'rig', 'event', 'convoy'];
const BOOKKEEPING = `id title status priority dependencies _type content_hash source_repo owner assignee created_at
  created_by updated_at closed_at compaction_level original_size dependency_count dependent_count comment_count`.split(
  /\s+/,
);
/** As deep as bd looks for a blocked parent. */
const MOST_ANCESTORS = 50;

export const beads: Format<DataFile> = {
  name: 'beads',
  recognises: () => true,
  read(data, { warn }) {
    const lines: unknown[] = Array.isArray(data.value) ? data.value : [];
    const deleted = new Set(lines.flatMap((line) => (isFields(line) && !isIssue(line) ? [line.id] : [])));
    const items = itemsAt({ ...data, value: lines.map((line) => (isIssue(line) ? line : null)) }, [], issueSchema);
    const issues = new Map(items.map(({ fields }) => [fields.id, fields]));
    const ancestors = new Map(items.map(({ fields }) => [fields.id, ancestorsOf(fields, issues)]));
    const unfinishedParents = new Set(
      items.flatMap(({ fields }) => (fields.status === 'closed' ? [] : linked(fields, 'parent-child'))),
    );
    const contexts = new Map<Issue, string>();
    const contextOf = (parent: Issue) => {
      const context =
        contexts.get(parent) ?? `## Part of ${parent.id}: ${parent.title}\n\n${textsIn(parent.description)}`.trim();
      contexts.set(parent, context);
      return context;
    };

    return items.map((item): Draft => {
      const issue = item.fields;
      const parents = ancestors.get(issue.id) ?? [];
      // A parent that waits for its own children does not pass that wait down to them.
      const inherited = parents
        .filter((parent) => parent.status !== 'closed')
        .flatMap((parent) => linked(parent, 'blocks').filter((id) => !ancestors.get(id)?.includes(parent)));
      const blockers = [...linked(issue, 'blocks'), ...inherited].filter((id) => !deleted.has(id));
      const missing = blockers.find((id) => !issues.has(id));
      let status = statusOf(issue, parents, unfinishedParents);
      if (status === OPEN && missing) {
        status = held(`it is blocked by ${missing}, which is not in this file`);
        warn(`${item.location}: ${issue.id} is blocked by ${missing}, which is not in this file.`);
      }
      const others = without(issue, BOOKKEEPING);
      return {
        id: issue.id,
        title: issue.title,
        body: renderFields(others),
        context: parents.reduce(
          (inner, parent) => (inner ? `${contextOf(parent)}\n\n${inner}` : contextOf(parent)),
          '',
        ),
        prose: textsIn(others),
        identity: [issue.title, issue.description, issue.design, issue.acceptance_criteria].map(textsIn).join('\n'),
        status,
        dependsOn: blockers.filter((id) => issues.has(id)),
        priority: priorityOf(issue.priority) ?? 0,
        location: item.location,
        mark: () => close(item),
      };
    });
  },
};

const linked = (issue: Issue, type: string): string[] =>
  (issue.dependencies ?? []).filter((link) => (link.type ?? 'blocks') === type).map((link) => link.depends_on_id);

/** The nearest first. */
function ancestorsOf(issue: Issue, issues: Map<string, Issue>): Issue[] {
  const found = new Set([issue]);
  for (const child of found) {
    for (const id of linked(child, 'parent-child')) {
      const parent = issues.get(id);
      if (parent && found.size <= MOST_ANCESTORS) found.add(parent);
    }
  }
  return [...found].slice(1);
}

function statusOf(issue: Issue, parents: Issue[], unfinishedParents: Set<string>): Task['status'] {
  const status = statusOfWord(issue.status ?? 'open');
  if (status !== OPEN) return status;
  if (NOT_WORK.includes(issue.issue_type ?? '')) return held(`its type is ${issue.issue_type}`);
  const flag = ['ephemeral', 'wisp', 'pinned', 'is_template'].find((key) => issue[key]);
  if (flag) return held(`it is marked ${flag}`);
  const deferred = [issue, ...parents].find(
    (it) => it.status === 'deferred' || Date.parse(it.defer_until ?? '') > Date.now(),
  );
  if (deferred) return held(`${deferred.id} is deferred`);
  const [condition] = linked(issue, 'conditional-blocks');
  if (condition) return held(`it is only needed if ${condition} fails`);
  const awaited = linked(issue, 'waits-for').find((id) => unfinishedParents.has(id));
  return awaited ? held(`it waits for the children of ${awaited}`) : OPEN;
}

/** bd takes a row in only if it is at least a second newer than its own, and a closed one only with closed_at. */
function close({ fields, place }: Item<Issue>): Splice[] {
  const time = Math.max(Date.now(), (Date.parse(fields.updated_at ?? '') || 0) + 2000);
  const now = new Date(time).toISOString().replace(/\.\d+/, '');
  return [place.set('status', 'closed'), place.set('updated_at', now), place.set('closed_at', now)];
}
