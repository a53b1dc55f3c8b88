import { UserError } from '#shared/errors';
import type { Brief, TaskCard } from '#shared/protocol/jobs';
import { projectCommands } from '#shared/roles';
import type { RunSettings } from '#shared/settings/schema';
import { head, oneLine } from '#shared/text';
import type { Backlog, Task } from '../backlog/backlog.ts';
import { arrange } from './arrange.ts';
import { commandSorter, refusalOf } from './backlog-commands.ts';
import { DependencyLoop, type Graph, buildGraph } from './graph.ts';
import { failingTestHints } from './hints.ts';
import { lockFinder } from './locks.ts';
import type { Outline, OutlineTask } from './outline.ts';

/** What a cycle is given, or why none should start. */
export interface Assignment {
  brief: Brief;
  refusal: string | undefined;
}

/** A backlog, made ready to run. */
export interface Plan {
  backlog: Backlog;
  outline: Outline;
  graph: Graph;
  warnings: string[];
  assignmentOf(task: OutlineTask): Assignment;
}

export interface PlanInput {
  root: string;
  backlog: Backlog;
  settings: RunSettings;
  isCompleted(digest: string): boolean;
  only: readonly string[];
}

const WARNINGS_OF_A_KIND = 20;

export function makePlan(input: PlanInput): Plan {
  const { backlog, settings } = input;
  const tasks = arrange(backlog, input);
  const graph = graphOf(tasks, backlog);
  const groups = new Map<string, Member[]>();
  for (const [index, task] of tasks.entries()) {
    const written = backlog.tasks[index];
    const leader = task.partOf ?? task.id;
    if (written) groups.set(leader, [...(groups.get(leader) ?? []), { ...written, digest: task.digest }]);
  }

  const sortCommands = commandSorter(settings);
  const locksOf = lockFinder(input.root, backlog.paths);
  const assignments = new WeakMap<OutlineTask, Assignment>();
  const assignmentOf = (task: OutlineTask): Assignment => {
    const known = assignments.get(task);
    if (known) return known;
    const members = groups.get(task.id) ?? [];
    const { allowed, advice, refused } = sortCommands(members.flatMap(({ validate }) => validate));
    const brief = { id: task.id, ...combine(members), locks: members.flatMap(locksOf), validate: allowed, advice };
    const assignment = { brief, refusal: refused.length > 0 ? refused.map(refusalOf).join('\n') : undefined };
    assignments.set(task, assignment);
    return assignment;
  };

  const open = backlog.tasks.filter((_, index) => tasks[index]?.state === 'open');
  const sorted = open
    .filter(({ validate }) => validate.length > 0)
    .map((task) => ({ task, ...sortCommands(task.validate) }));
  const grouped = new Set(settings.together.flat());
  const kinds = [
    backlog.warnings,
    sorted.flatMap(({ task, refused }) => refused.map((words) => `${task.id}: ${refusalOf(words)}`)),
    sorted.flatMap(({ task, needShell }) =>
      needShell.map(
        (line) =>
          `${task.id}: \`${head(oneLine(line), 200)}\` needs a shell, so the agent is told about it but Sluice does not run it.`,
      ),
    ),
    projectCommands(settings).length > 0 ? failingTestHints(open, (id) => grouped.has(id)) : [],
  ];
  const outline = { backlog: { source: backlog.source, tag: settings.tasks_tag }, tasks };
  return { backlog, outline, graph, assignmentOf, warnings: kinds.flatMap(abridge) };
}

export const cardOf = ({ id, title, members, locks, validate }: Brief): TaskCard => ({
  id,
  title,
  members,
  locks,
  validate,
});

type Member = Task & { digest: string };

function combine(members: Member[]): Pick<Brief, 'title' | 'body' | 'context' | 'claim' | 'members'> {
  const sections = members.map(({ id, title, body }) => `### ${id}: ${title}\n\n${body}`.trim());
  return {
    title: members.map(({ title }) => title).join('; '),
    body:
      members.length === 1 ? (members[0]?.body ?? '') : ['Do all of these in one change.', ...sections].join('\n\n'),
    context: [...new Set(members.map(({ context }) => context))].join('\n\n').trim(),
    // One member that may change anything frees the whole group.
    claim: members.every(({ claim }) => claim.length > 0) ? members.flatMap(({ claim }) => claim) : [],
    members: members.map(({ id, digest }) => ({ id, digest })),
  };
}

function graphOf(tasks: OutlineTask[], backlog: Backlog): Graph {
  try {
    return buildGraph(tasks);
  } catch (error) {
    if (!(error instanceof DependencyLoop)) throw error;
    const location = backlog.tasks.find(({ id }) => id === error.firstTaskId)?.location ?? backlog.source;
    throw new UserError(`${location}: ${error.message}`);
  }
}

function abridge(warnings: string[]): string[] {
  const more = warnings.length - WARNINGS_OF_A_KIND;
  return more > 0 ? [...warnings.slice(0, WARNINGS_OF_A_KIND), `…and ${more} more warnings like the last.`] : warnings;
}
