import { UserError } from '#shared/errors';
import type { RunSettings } from '#shared/settings/schema';
import { digestOf } from '#shared/text';
import type { Backlog, Task } from '../backlog/backlog.ts';
import { unknownTask } from './find-task.ts';
import type { OutlineTask } from './outline.ts';

export const taskDigest = (source: string, task: Task): string => digestOf(source, task.id, task.identity);

interface Arrangement {
  settings: Pick<RunSettings, 'order' | 'together'>;
  /** Whether git has a commit that completes the task. */
  isCompleted(digest: string): boolean;
  /** From `--task`. */
  only: readonly string[];
}

/** Applies git's record, `order`, `together` and `--task` to a backlog. Pure. */
export function arrange(backlog: Backlog, arrangement: Arrangement): OutlineTask[] {
  const { settings, only } = arrangement;
  // A task that is asked for by name does not wait for its turn.
  const order = only.length > 0 ? 'any' : settings.order;
  const tasks = backlog.tasks.map((task): OutlineTask => {
    const { id, title, status, priority, claim } = task;
    const digest = taskDigest(backlog.source, task);
    const state = arrangement.isCompleted(digest) ? 'done' : status.state;
    const why = state === 'held' && status.state === 'held' ? status.why : undefined;
    const dependsOn =
      order === 'auto' && task.after.length > 0 ? [...new Set([...task.dependsOn, ...task.after])] : task.dependsOn;
    return {
      id,
      title,
      digest,
      state,
      why,
      dependsOn,
      stage: order === 'auto' ? task.stage : undefined,
      priority,
      claim,
    };
  });
  if (settings.together.length > 0) groupTogether(tasks, backlog.tasks, settings.together);
  if (only.length > 0) holdAllBut(tasks, only);
  if (order === 'strict') chain(tasks);
  return tasks;
}

/** The first open task of a group leads it, in its own place, and waits for whatever the others depend on. */
function groupTogether(tasks: OutlineTask[], written: readonly Task[], groups: readonly string[][]): void {
  const indexById = new Map(tasks.map(({ id }, index) => [id, index]));
  const grouped = new Set<string>();
  for (const ids of groups) {
    const indexes = ids.map((id) => {
      const index = indexById.get(id);
      if (index === undefined) throw unknownTask(id, tasks, '`together` names');
      if (grouped.has(id)) throw new UserError(`\`together\` names ${id} twice. Put it in one group.`);
      grouped.add(id);
      return index;
    });
    const open = indexes.toSorted((a, b) => a - b).filter((index) => tasks[index]?.state === 'open');
    const [leader, ...followers] = open.flatMap((index) => tasks[index] ?? []);
    if (!leader) continue;
    for (const follower of followers) follower.partOf = leader.id;
    const needs = new Set([...leader.dependsOn, ...open.flatMap((index) => written[index]?.dependsOn ?? [])]);
    leader.dependsOn = [...needs].filter((id) => ![leader, ...followers].some((member) => member.id === id));
  }
}

function holdAllBut(tasks: OutlineTask[], only: readonly string[]): void {
  const chosen = new Set(
    only.map((id) => {
      const task = tasks.find((one) => one.id === id);
      if (!task) throw unknownTask(id, tasks, '--task names');
      return task.partOf ?? task.id;
    }),
  );
  for (const task of tasks) {
    if (task.state === 'open' && !chosen.has(task.partOf ?? task.id))
      Object.assign(task, { state: 'held', why: 'not chosen with --task' });
  }
}

function chain(tasks: OutlineTask[]): void {
  const open = tasks.filter(({ state, partOf }) => state === 'open' && partOf === undefined);
  for (const [index, task] of open.entries()) {
    const previous = open[index - 1]?.id;
    if (previous !== undefined && !task.dependsOn.includes(previous)) task.dependsOn = [...task.dependsOn, previous];
  }
}
