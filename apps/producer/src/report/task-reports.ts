import type { Ledger, TaskRecord } from '#shared/ledger/state';
import { NO_SPEND, type Spend, addUsage } from '#shared/protocol/usage';
import type { Reason } from '#shared/protocol/work';
import { someOf } from '#shared/text';
import { taskBranchOf } from '../branch/task-branches.ts';
import { type Graph, type Node, buildGraph } from '../plan/graph.ts';
import type { Outline } from '../plan/outline.ts';
import { type Standing, isFinished, standingOf } from '../schedule/standing.ts';

export type TaskState = 'ready' | 'waiting' | 'held' | 'running' | 'completed' | 'done' | 'deferred';

/** null where no lane reported it. With lanes that reported nothing, a sum is a lower bound. */
export interface UsageReport {
  cost_usd: number | null;
  tokens: number | null;
  lanes_without_cost?: number;
  lanes_without_tokens?: number;
}

export interface TaskReport {
  id: string;
  title: string;
  state: TaskState;
  reason?: Reason;
  detail?: string;
  depends_on: string[];
  stage?: string;
  files?: string[];
  /** The task that it runs together with. */
  part_of?: string;
  commit?: string;
  /** Where its work is, if it did not land. */
  branch?: string;
  usage?: UsageReport;
  /** A team's results, of which `sluice pick` takes one that passed. */
  candidates?: { number: number; agent: string; passed: boolean; problem?: string }[];
}

export function taskReports(outline: Outline, ledger: Ledger, graph: Graph = buildGraph(outline.tasks)): TaskReport[] {
  const outcomes = outcomesOf(graph, ledger);
  return outline.tasks.map(({ id, title, dependsOn, stage, claim, partOf }) => {
    const node = graph.byId.get(id);
    const outcome = (node && outcomes.get(node)) ?? { state: 'held' };
    return {
      id,
      title,
      ...outcome,
      depends_on: dependsOn,
      stage: stage?.name,
      files: claim.length > 0 ? claim : undefined,
      part_of: partOf,
      usage: partOf === undefined ? outcome.usage : undefined,
    };
  });
}

type TaskOutcome = Pick<TaskReport, 'state' | 'reason' | 'detail' | 'commit' | 'branch' | 'usage' | 'candidates'>;

/** What keeps a node from being finished: some of the tasks next in line, and one that will not finish by itself. */
interface Wait {
  ids: string[];
  count: number;
  cause: string | undefined;
}

const WAITS_NAMED = 3;

function outcomesOf(graph: Graph, ledger: Ledger): Map<Node, TaskOutcome> {
  const outcomes = new Map<Node, TaskOutcome>();
  const waits = new Map<Node, Wait>();
  for (const node of graph.nodes) {
    const { task } = node;
    const unmet = node.needs.flatMap((need) => waits.get(need) ?? []);
    // A stage waits on the one before it, and names earlier ones only if that one is finished.
    const nearest = task ? unmet : node.needs.flatMap((need) => (need.task && waits.get(need)) || []);
    const wait = unmet.length > 0 ? mergeWaits(nearest.length > 0 ? nearest : unmet, unmet) : undefined;
    if (!task) {
      if (wait) waits.set(node, wait);
      continue;
    }
    const standing = standingOf(task, ledger);
    outcomes.set(node, outcomeOf(standing, wait, ledger.tasks.get(task.id), ledger.run?.id));
    const isStuck = standing.state === 'deferred' || standing.state === 'held';
    if (!isFinished(standing)) waits.set(node, { ids: [task.id], count: 1, cause: isStuck ? task.id : wait?.cause });
  }
  return outcomes;
}

const mergeWaits = (named: Wait[], all: Wait[]): Wait => ({
  ids: [...new Set(named.slice(0, WAITS_NAMED).flatMap(({ ids }) => ids))].slice(0, WAITS_NAMED),
  count: named.reduce((sum, { count }) => sum + count, 0),
  cause: all.find(({ cause }) => cause !== undefined)?.cause,
});

function outcomeOf(
  standing: Standing,
  wait: Wait | undefined,
  latest: TaskRecord | undefined,
  runId: string | undefined,
): TaskOutcome {
  const record = latest?.runId === runId ? latest : undefined;
  const usage = record?.lanes.length ? usageReport(spendOf(record)) : undefined;
  switch (standing.state) {
    case 'done':
      return { state: 'done' };
    case 'held':
      return { state: 'held', detail: standing.why, usage };
    case 'open':
      if (wait) return { state: 'waiting', detail: describeWait(wait), usage };
      return { state: 'ready', detail: describeReady(standing.turn, record), usage };
    default:
      return { state: standing.state, ...describeRecord(standing.record), usage };
  }
}

function describeWait({ ids, count, cause }: Wait): string {
  const waitsOn = `waits on ${someOf(ids, WAITS_NAMED, ids.length < WAITS_NAMED ? ids.length : count)}`;
  if (cause === undefined) return waitsOn;
  return count === 1 && ids[0] === cause ? `blocked by ${cause}` : `blocked by ${cause}; ${waitsOn}`;
}

function describeReady(turn: number, record: TaskRecord | undefined): string | undefined {
  if (turn === 0) return 'passed the gate, and only has to land';
  if (turn === 2) return 'deferred by an earlier run';
  return record?.resume ? 'interrupted; it resumes from its saved work' : undefined;
}

export function describeRecord({ task, status, work, evidence }: TaskRecord): Partial<TaskOutcome> {
  switch (status.state) {
    case 'completed':
      return {
        commit: status.commit,
        detail: evidence?.already_done ? 'already done: it was verified, and changed nothing' : undefined,
      };
    case 'deferred':
      return {
        reason: status.reason,
        detail: status.detail,
        branch: work && taskBranchOf(task.id),
        candidates: status.candidates?.map(({ number, agent, gated, problem }) => ({
          number,
          agent,
          passed: gated !== undefined,
          problem,
        })),
      };
    case 'cycling':
      return { detail: status.worker === undefined ? 'waiting for a slot' : undefined };
    case 'gated':
      return { detail: 'landing' };
    case 'returned':
      return { detail: 'waiting for a slot, to be repaired on the new tip' };
    default:
      return {};
  }
}

export const spendOf = ({ lanes }: TaskRecord): Spend =>
  lanes.reduce((spend, { usage }) => addUsage(spend, usage), NO_SPEND);

export function usageReport({ costUsd, tokens, lanesWithoutCost, lanesWithoutTokens }: Spend): UsageReport {
  const cost = Math.round(costUsd * 1e6) / 1e6;
  return {
    cost_usd: cost === 0 && lanesWithoutCost > 0 ? null : cost,
    tokens: tokens === 0 && lanesWithoutTokens > 0 ? null : tokens,
    lanes_without_cost: lanesWithoutCost || undefined,
    lanes_without_tokens: lanesWithoutTokens || undefined,
  };
}
