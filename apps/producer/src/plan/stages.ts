import type { TaskReport } from '../report/task-reports.ts';
import { byRank } from '../schedule/ready-queue.ts';
import type { Graph, Node } from './graph.ts';

/** The ids of the tasks that can run, in stages: each task needs only tasks of earlier stages. The best comes first. */
export function runnableStages(graph: Graph): string[][] {
  const depths = new Map<Node, number>();
  const stages: Node[][] = [];
  for (const node of graph.nodes) {
    if (node.task && node.task.state !== 'open') continue;
    const depth = node.needs.reduce((deepest, need) => Math.max(deepest, depths.get(need) ?? Infinity), 0);
    depths.set(node, depth + (node.task ? 1 : 0));
    if (node.task && depth < Infinity) (stages[depth] ??= []).push(node);
  }
  const ranked = (nodes: Node[]) => nodes.map((node) => ({ node, turn: 1 })).toSorted(byRank);
  return stages.map((nodes) => ranked(nodes).map(({ node }) => node.label));
}

/** The dependencies as a Mermaid flowchart. Ids and titles appear only inside quoted labels. */
export function mermaid(graph: Graph, tasks: readonly TaskReport[]): string {
  const states = new Map(tasks.map(({ id, state }) => [id, state]));
  const names = new Map(graph.nodes.map((node, index) => [node, `n${index}`]));
  const label = (text: string) =>
    `"${text
      .replace(/\s+/g, ' ')
      .slice(0, 80)
      .replace(/[^\p{L}\p{N}\p{M} .,:_/-]/gu, (sign) => `#${sign.codePointAt(0)};`)}"`;
  const lines = graph.nodes.flatMap((node) => {
    const { task } = node;
    const name = names.get(node);
    const box = task
      ? `${name}[${label(`${task.id}: ${task.title}`)}]:::${states.get(task.id)}`
      : `${name}{{${label(node.label)}}}`;
    return [box, ...node.needs.map((need) => `${names.get(need)} --> ${name}`)];
  });
  const colours = { ready: '#b6e3ff', waiting: '#ffffff', held: '#fff1b8', done: '#c8f0c8' };
  const classes = Object.entries(colours).map(([state, fill]) => `classDef ${state} fill:${fill},color:#000`);
  return ['flowchart TD', ...[...lines, ...classes].map((line) => `  ${line}`)].join('\n');
}
