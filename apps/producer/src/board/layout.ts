import { type Node, buildGraph } from '../plan/graph.ts';
import type { OutlineTask } from '../plan/outline.ts';

/** A task by its place in the backlog or, below zero, the start of a stage. */
export type NodeId = number;

export interface Layout {
  /** Each node needs only nodes of earlier columns. */
  columns: { stage: string | undefined; nodes: NodeId[] }[];
  edges: [from: NodeId, to: NodeId][];
  /** The tasks that no edge touches. */
  loose: NodeId[];
}

export function layoutOf(tasks: readonly OutlineTask[]): Layout {
  const graph = buildGraph(tasks);
  const linked = graph.nodes.filter(({ needs, neededBy }) => needs.length + neededBy.length > 0);
  const ids = new Map(linked.map((node, position) => [node, node.task ? node.index : -1 - position]));
  const idOf = (node: Node) => ids.get(node) ?? node.index;
  const placed = new Set(ids.values());
  return {
    columns: columnsOf(linked).map((nodes) => ({ stage: stageOf(nodes), nodes: nodes.map(idOf) })),
    edges: linked.flatMap((node) => node.needs.map((need): [NodeId, NodeId] => [idOf(need), idOf(node)])),
    loose: [...tasks.keys()].filter((index) => !placed.has(index)),
  };
}

function columnsOf(nodes: Node[]): Node[][] {
  const depths = new Map<Node, number>();
  const columns: Node[][] = [];
  for (const node of nodes) {
    const depth = node.needs.reduce((deepest, need) => Math.max(deepest, (depths.get(need) ?? 0) + 1), 0);
    depths.set(node, depth);
    (columns[depth] ??= []).push(node);
  }
  // A node near the mean row of what it needs makes few edges cross.
  const rows = new Map<Node, number>();
  const pull = ({ needs }: Node) => needs.reduce((sum, need) => sum + (rows.get(need) ?? 0), 0) / (needs.length || 1);
  return columns.map((column) => {
    const ordered = column
      .map((node) => ({ node, row: pull(node) }))
      .toSorted((a, b) => a.row - b.row || a.node.index - b.node.index)
      .map(({ node }) => node);
    for (const [row, node] of ordered.entries()) rows.set(node, row);
    return ordered;
  });
}

function stageOf(nodes: Node[]): string | undefined {
  const names = new Set(nodes.map(({ task }) => task?.stage?.name));
  return names.size === 1 ? [...names][0] : undefined;
}
