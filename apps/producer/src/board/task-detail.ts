import { UserError } from '#shared/errors';
import { recordOf } from '#shared/ledger/records';
import type { TaskRecord } from '#shared/ledger/state';
import type { Lane } from '#shared/protocol/events';
import type { Evidence } from '#shared/protocol/evidence';
import { NO_SPEND, addUsage } from '#shared/protocol/usage';
import type { CandidateResult, Work } from '#shared/protocol/work';
import { printable, shellWord } from '#shared/text';
import { findTask, unknownTask } from '../plan/find-task.ts';
import { usageReport } from '../report/task-reports.ts';
import { describeUsage, duration } from '../view/format.ts';
import { type Fact, type TaskRow, rowOf } from './overview.ts';
import type { Scene } from './source.ts';

/** One piece of work, and what the gate made of it. */
export interface Attempt {
  commit: string | undefined;
  evidence: Evidence | undefined;
}

export interface CandidateDetail extends Attempt {
  number: number;
  agent: string;
  cost: string;
  problem: string | undefined;
  /** Only for one that passed the gate. */
  pick: string | undefined;
}

export interface TaskDetail extends TaskRow, Attempt {
  detail: string;
  facts: Fact[];
  needs: string[];
  retry: string | undefined;
  lanes: { role: string; agent: string; worker: string; round: number; result: string; time: string; cost: string }[];
  candidates: CandidateDetail[];
}

export function taskDetailOf(scene: Scene, id: string): TaskDetail {
  const task = scene.report.tasks.find((one) => one.id === id);
  if (!task) throw unknownTask(id, scene.report.tasks);
  const record = recordIn(scene, id);
  const lanes = record?.lanes ?? [];
  const word = shellWord(task.part_of ?? id);
  const facts = {
    Spend: costOf(lanes),
    Stage: task.stage,
    Claim: task.files?.join(', '),
    'Runs with': task.part_of,
    Commit: task.commit?.slice(0, 12),
    'Saved on': task.branch,
    Note: record?.note,
  };
  return {
    ...rowOf(task),
    note: task.reason ?? '',
    detail: printable(task.detail ?? ''),
    facts: Object.entries(facts).flatMap(([name, value]): Fact[] => (value ? [[name, printable(value)]] : [])),
    needs: task.depends_on,
    retry: task.state === 'deferred' ? `sluice retry ${word}` : undefined,
    commit: record && workOf(record)?.commit,
    evidence: record?.evidence,
    lanes: lanes.map((lane) => ({
      ...lane,
      role: lane.candidate ? `${lane.role} #${lane.candidate}` : lane.role,
      result: lane.verdict ?? lane.end ?? (task.state === 'running' ? 'running' : 'lost'),
      time: lane.endedAt === undefined ? '' : duration((lane.endedAt - lane.startedAt) / 1000),
      cost: costOf([lane]),
    })),
    candidates: candidatesOf(record).map(({ number, agent, work, evidence, gated, problem }) => ({
      number,
      agent,
      problem,
      commit: (gated?.work ?? work)?.commit,
      evidence: gated?.evidence ?? evidence,
      cost: costOf(lanes.filter(({ candidate }) => candidate === number)),
      pick: gated && `sluice pick ${word} ${number}`,
    })),
  };
}

/** A request names a task and never a commit, so it cannot reach work that the ledger does not show. */
export function workOfTask(scene: Scene, id: string, number: number | undefined): Work {
  const record = recordIn(scene, id);
  const candidate = candidatesOf(record).find((one) => one.number === number);
  const work = number === undefined ? record && workOf(record) : (candidate?.gated?.work ?? candidate?.work);
  if (!work) throw new UserError('There is no work to show.');
  return work;
}

function recordIn({ outline, snapshot }: Scene, id: string): TaskRecord | undefined {
  const task = findTask(outline.tasks, id);
  if (!snapshot) return undefined;
  const { ledger } = snapshot;
  const latest = ledger.tasks.get(task.id);
  return latest?.runId === ledger.run?.id ? latest : recordOf(ledger, task.id, task.digest);
}

const workOf = ({ status, work, resume }: TaskRecord): Work | undefined =>
  ('gated' in status ? status.gated?.work : undefined) ?? work ?? resume?.work;

const candidatesOf = (record: TaskRecord | undefined): CandidateResult[] =>
  record?.status.state === 'deferred' ? (record.status.candidates ?? []) : [];

const costOf = (lanes: Lane[]): string =>
  lanes.length > 0 ? describeUsage(usageReport(lanes.reduce((sum, { usage }) => addUsage(sum, usage), NO_SPEND))) : '';
