import { UserError } from '#shared/errors';
import type { OutlineTask } from './outline.ts';

/** A task, or the start of a stage. Through those, n tasks after n others take 2n edges and not n². */
export interface Node {
  task: OutlineTask | undefined;
  label: string;
  /** The place in the file. */
  index: number;
  needs: Node[];
  neededBy: Node[];
  /** The tasks on the longest chain that starts here. */
  chain: number;
}

export interface Graph {
  /** Each node comes after all that it needs. Done tasks need nothing and are needed by nothing. */
  nodes: Node[];
  /** Tasks that run together share a node. */
  byId: Map<string, Node>;
}

const LOOP_SHOWN = 20;

export function buildGraph(tasks: readonly OutlineTask[]): Graph {
  const byId = new Map<string, Node>();
  const own = tasks.flatMap((task, index) => (task.partOf === undefined ? [newNode(task.id, index, task)] : []));
  for (const node of own) byId.set(node.label, node);
  for (const { id, partOf } of tasks) {
    const leader = partOf === undefined ? undefined : byId.get(partOf);
    if (leader) byId.set(id, leader);
  }

  const unfinished = own.filter(isUnfinished);
  for (const node of unfinished) {
    const needs = new Set(node.task?.dependsOn.map((id) => byId.get(id)));
    for (const need of needs) if (need && isUnfinished(need)) link(need, node);
  }
  const nodes = inOrder([...own, ...linkStages(unfinished)]);
  for (const node of nodes.toReversed()) {
    node.chain = (node.task ? 1 : 0) + node.neededBy.reduce((longest, next) => Math.max(longest, next.chain), 0);
  }
  return { nodes, byId };
}

const newNode = (label: string, index: number, task?: OutlineTask): Node => ({
  task,
  label,
  index,
  needs: [],
  neededBy: [],
  chain: 0,
});

const isUnfinished = (node: Node) => node.task?.state !== 'done';

function link(need: Node, node: Node): void {
  node.needs.push(need);
  need.neededBy.push(node);
}

/** Puts a node between each stage and the next, and returns those nodes. */
function linkStages(nodes: Node[]): Node[] {
  const stages = new Map<number, Node[]>();
  for (const node of nodes) {
    const index = node.task?.stage?.index;
    if (index === undefined) continue;
    if (!stages.has(index)) stages.set(index, []);
    stages.get(index)?.push(node);
  }
  const ordered = [...stages].toSorted(([a], [b]) => a - b).map(([, members]) => members);
  const starts: Node[] = [];
  for (const [position, members] of ordered.entries()) {
    const before = ordered[position - 1];
    if (!before) continue;
    const start = newNode(`the start of "${members[0]?.task?.stage?.name}"`, -1);
    for (const node of before) link(node, start);
    for (const node of members) link(start, node);
    // A task that a person counts as done does not open the stages behind it early.
    const previous = starts.at(-1);
    if (previous) link(previous, start);
    starts.push(start);
  }
  return starts;
}

function inOrder(nodes: Node[]): Node[] {
  const unmet = new Map(nodes.map((node) => [node, node.needs.length]));
  const ordered = nodes.filter((node) => node.needs.length === 0);
  for (const node of ordered) {
    unmet.delete(node);
    for (const next of node.neededBy) {
      const left = (unmet.get(next) ?? 0) - 1;
      unmet.set(next, left);
      if (left === 0) ordered.push(next);
    }
  }
  if (unmet.size > 0) throw new DependencyLoop(findLoop(new Set(unmet.keys())));
  return ordered;
}

function findLoop(stuck: Set<Node>): Node[] {
  const path = new Set<Node>();
  let [node] = stuck;
  while (node && !path.has(node)) {
    path.add(node);
    node = node.needs.find((need) => stuck.has(need));
  }
  const walked = [...path];
  return walked.slice(node ? walked.indexOf(node) : 0);
}

export class DependencyLoop extends UserError {
  readonly firstTaskId: string | undefined;

  constructor(loop: Node[]) {
    const labels = loop.map(({ label }) => label);
    const shown = [...labels.slice(0, LOOP_SHOWN), ...(labels.length > LOOP_SHOWN ? ['…'] : []), labels[0]];
    const fix = loop.every(({ task }) => task)
      ? 'Remove one of these dependencies'
      : 'Move one of these tasks, or set order: any';
    super(`circular dependency: ${shown.join(' → ')}. Each waits on the next. ${fix}.`);
    this.firstTaskId = loop.find(({ task }) => task)?.label;
  }
}
