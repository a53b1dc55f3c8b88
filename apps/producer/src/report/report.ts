import type { AutotuneState, Recommendation } from '#shared/autotune/state';
import type { Ending, Ledger, Run } from '#shared/ledger/state';
import type { Activity } from '#shared/protocol/presence';
import { type Snapshot, runOf } from './snapshot.ts';
import { type TaskReport, type TaskState, type UsageReport, taskReports, usageReport } from './task-reports.ts';
import { activitiesByTask, permitsInUse, spendSoFar } from './activities.ts';
import { waitsOf } from './waits.ts';

export type Decision = Ending['decision'] | 'planned' | 'running';

/** What `plan`, `run` and `status` print with --json. Scripts depend on these names. */
export interface Report {
  decision: Decision;
  reason: string;
  wall_clock_exceeded: boolean;
  branch: string;
  completed_task_ids: string[];
  deferred_task_ids: string[];
  tasks: TaskReport[];
  usage: UsageReport;
  warnings: string[];
  run_id?: string;
  started_at?: string;
  seconds?: number;
  /** While it runs: why anything waits. */
  waits?: string[];
  /** While it runs: the agents at work, and how many may be. */
  permits?: { in_use: number; limit: number };
  /** While it runs: agents that are at a usage limit, or out for the rest of the run if `until` is null. */
  paused_agents?: { agent: string; until: string | null; detail: string }[];
  workers?: { name: string; capacity: number; agents: string[]; problem?: string }[];
  lane_stats?: AutotuneState['stats'];
  lane_autotune_recommendations?: Recommendation[];
  lane_autotune_moves?: AutotuneState['moves'];
}

const EXIT_CODES: Record<Decision, number> = {
  planned: 0,
  running: 0,
  'limit-reached': 0,
  drained: 0,
  partial: 1,
  blocked: 1,
  stopped: 1,
};

export const exitCodeOf = ({ decision }: Report): number => EXIT_CODES[decision];

export const idsIn = (tasks: readonly TaskReport[], state: TaskState): string[] =>
  tasks.filter((task) => task.state === state).map(({ id }) => id);

export function runReport(snapshot: Snapshot): Report {
  const { outline, ledger, fleet, isLive } = snapshot;
  const run = runOf(snapshot);
  const tasks = withActivity(taskReports(outline, ledger), snapshot);
  const inBacklog = new Set(tasks.map(({ id }) => id));
  // A task that the user took out of the backlog while it ran has landed all the same.
  const departed = recordsOf(ledger, run).filter(
    ({ task, status }) => status.state === 'completed' && !inBacklog.has(task.id),
  );
  return {
    ...decisionOf(run, isLive),
    wall_clock_exceeded: run.ending?.wallClockExceeded ?? false,
    branch: run.branch,
    completed_task_ids: [...idsIn(tasks, 'completed'), ...departed.map(({ task }) => task.id)],
    deferred_task_ids: idsIn(tasks, 'deferred'),
    tasks,
    usage: usageReport(spendSoFar(snapshot)),
    warnings: [...run.warnings, ...gateWarnings(ledger, run)],
    run_id: run.id,
    started_at: new Date(run.startedAt).toISOString(),
    seconds:
      Math.round(((run.endedAt ?? (isLive ? fleet.now : lastSignOfLife(ledger, run))) - run.startedAt) / 100) / 10,
    ...(isLive && liveParts(snapshot)),
    ...(run.autotune && {
      lane_stats: run.autotune.stats,
      lane_autotune_recommendations: run.autotune.recommendations,
      lane_autotune_moves: run.autotune.moves,
    }),
  };
}

const recordsOf = (ledger: Ledger, run: Run) => [...ledger.tasks.values()].filter(({ runId }) => runId === run.id);

/** An interrupted run has no end, and its time must not go on growing. */
const lastSignOfLife = (ledger: Ledger, run: Run): number =>
  recordsOf(ledger, run)
    .flatMap(({ lanes }) => lanes)
    .reduce((latest, { startedAt, endedAt }) => Math.max(latest, endedAt ?? startedAt), run.startedAt);

export function decisionOf(run: Run, isLive: boolean): Pick<Report, 'decision' | 'reason'> {
  if (isLive)
    return {
      decision: 'running',
      reason: run.ending ? `ending: ${run.ending.reason}` : run.mode === 'open' ? 'in progress' : run.mode,
    };
  const { decision, reason } = run.ending ?? { decision: 'stopped', reason: 'interrupted; `sluice run` resumes it' };
  return { decision, reason };
}

const gateWarnings = (ledger: Ledger, run: Run): string[] =>
  recordsOf(ledger, run)
    .filter(({ status }) => status.state === 'completed')
    .flatMap(({ task, evidence }) => evidence?.warnings.map((warning) => `${task.id}: ${warning}`) ?? []);

/** A shorter silence may only be the age of the last heartbeat. */
const SILENT_SECONDS = 10;

function withActivity(tasks: TaskReport[], snapshot: Snapshot): TaskReport[] {
  const doing = activitiesByTask(snapshot);
  const describe = ({ phase, agent, running, lastOutputAt }: Activity) => {
    const silence = Math.round((snapshot.fleet.now - lastOutputAt) / 1000);
    return `${phase}${agent ? ` (${agent})` : ''}${running && silence >= SILENT_SECONDS ? `, silent for ${silence} s` : ''}`;
  };
  return tasks.map((task) =>
    task.state === 'running'
      ? {
          ...task,
          detail:
            doing
              .get(task.part_of ?? task.id)
              ?.map(describe)
              .join('; ') ?? task.detail,
        }
      : task,
  );
}

function liveParts(snapshot: Snapshot): Partial<Report> {
  const { workers, pauses } = snapshot.fleet;
  return {
    waits: waitsOf(snapshot),
    permits: { in_use: permitsInUse(snapshot), limit: runOf(snapshot).limits.permits },
    paused_agents: pauses.map(({ agent, until, detail }) => ({
      agent,
      until: until ? new Date(until).toISOString() : null,
      detail,
    })),
    workers: workers.map(({ name, capacity, agents, problem }) => ({
      name,
      capacity,
      agents: agents.map((agent) => agent.name),
      problem,
    })),
  };
}
