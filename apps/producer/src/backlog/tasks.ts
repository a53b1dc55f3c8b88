import { closest } from 'fastest-levenshtein';
import { head, oneLine } from '#shared/text';
import type { Task } from './backlog.ts';
import { isOutsideRepository, normalisePath, pathsOnFilesLines } from './claim.ts';
import type { Draft } from './format.ts';
import { withIds } from './ids.ts';

/** One task per draft, with the rules that hold in every format. `problem` is the first reason not to run them. */
export function tasksOf(drafts: Draft[]): { tasks: Task[]; problem: string | undefined } {
  const lastInChain = new Map<object, string>();
  const tasks = withIds(drafts).map(({ draft, id, identity }): Task => {
    const previous = draft.chain && lastInChain.get(draft.chain);
    // A done task is left out of its chain, or the next one would not wait for the open ones before it.
    if (draft.chain && draft.status.state !== 'done') lastInChain.set(draft.chain, id);
    const claim = [...(draft.claim ?? []), ...pathsOnFilesLines(draft.prose ?? draft.body)];
    return {
      id,
      title: oneLine(draft.title),
      body: draft.body,
      context: draft.context ?? '',
      identity,
      status: draft.status,
      dependsOn: draft.dependsOn ?? [],
      after: previous === undefined ? (draft.after ?? []) : [previous],
      ...(draft.stage && { stage: draft.stage }),
      ...(draft.priority !== undefined && { priority: draft.priority }),
      claim: [...new Set(claim.map(normalisePath))],
      validate: draft.validate ?? [],
      location: draft.location,
    };
  });
  const problems = [duplicateId(tasks), resolveDependencies(tasks), claimOutside(tasks)];
  return { tasks, problem: problems.find(Boolean) };
}

function duplicateId(tasks: Task[]): string | undefined {
  const seen = new Map<string, Task>();
  for (const task of tasks) {
    const first = seen.get(keyOf(task.id));
    if (first) return `${task.location}: the id ${quoted(task.id)} is already used at ${first.location}. Change one.`;
    seen.set(keyOf(task.id), task);
  }
  return undefined;
}

/** A dependency names an id in any letter case, or a title that only one task has. */
function resolveDependencies(tasks: Task[]): string | undefined {
  const idByName = new Map<string, string | undefined>();
  for (const { id, title } of tasks) idByName.set(keyOf(title), idByName.has(keyOf(title)) ? undefined : id);
  for (const { id } of tasks) idByName.set(keyOf(id), id);
  let problem: string | undefined;
  for (const task of tasks) {
    const unknown = task.dependsOn.find((name) => idByName.get(keyOf(name)) === undefined);
    if (unknown !== undefined && task.status.state !== 'done' && !problem) {
      const others = tasks.filter((other) => other !== task).map((other) => other.id);
      const hint = others.length > 0 ? ` The nearest id is ${quoted(closest(head(unknown, 80), others))}.` : '';
      problem = `${task.location}: ${quoted(task.id)} depends on ${quoted(unknown)}, but no task has that id.${hint}`;
    }
    task.dependsOn = [...new Set(task.dependsOn.flatMap((name) => idByName.get(keyOf(name)) ?? []))];
  }
  return problem;
}

function claimOutside(tasks: Task[]): string | undefined {
  for (const task of tasks) {
    const path = task.status.state === 'open' && task.claim.find(isOutsideRepository);
    if (path) {
      return `${task.location}: ${quoted(task.id)} claims ${quoted(path)}, which is outside the repository. Write paths relative to its root.`;
    }
  }
  return undefined;
}

const keyOf = (name: string) => oneLine(name).normalize().toLowerCase();
const quoted = (text: string) => `"${head(oneLine(text), 80)}"`;
