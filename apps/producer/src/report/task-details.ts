import { existsSync } from 'node:fs';
import { UserError } from '#shared/errors';
import { Git } from '#shared/git/git';
import type { TaskRecord } from '#shared/ledger/state';
import type { Lane } from '#shared/protocol/events';
import type { Evidence } from '#shared/protocol/evidence';
import type { CandidateResult, Work } from '#shared/protocol/work';
import { oneLine } from '#shared/text';
import type { Context } from '../context.ts';
import { findTask } from '../plan/find-task.ts';
import { runReport } from './report.ts';
import type { Snapshot } from './snapshot.ts';
import { type TaskReport, describeRecord, spendOf, usageReport } from './task-reports.ts';

export interface WorkReport extends Work {
  /** null if neither Sluice's clone nor the checkout on this machine has the commit. */
  stat: string | null;
  diff?: string;
}

/** What `show` prints. */
export interface TaskDetails extends Omit<TaskReport, 'candidates'> {
  run_id?: string;
  note?: string;
  /** The candidate that `evidence` and `work` belong to. */
  candidate?: number;
  lanes: Lane[];
  evidence?: Evidence;
  work?: WorkReport;
  candidates?: (NonNullable<TaskReport['candidates']>[number] & { evidence?: Evidence; work?: WorkReport })[];
}

export async function taskDetails(
  context: Context,
  snapshot: Snapshot,
  wanted: { id: string; candidate: string | undefined; withDiff: boolean },
): Promise<TaskDetails> {
  const { ledger, outline } = snapshot;
  const id = ledger.tasks.has(wanted.id) ? wanted.id : findTask(outline.tasks, wanted.id).id;
  const record = ledger.tasks.get(id);
  const task = runReport(snapshot).tasks.find((one) => one.id === id) ?? departed(id, record);
  const results = (record?.status.state === 'deferred' && record.status.candidates) || [];
  const chosen = wanted.candidate === undefined ? undefined : findCandidate(id, results, wanted.candidate);
  const { work, evidence } = chosen ?? record ?? {};
  const candidates = await Promise.all(
    results.map(async ({ number, agent, gated, problem, ...result }) => ({
      number,
      agent,
      passed: gated !== undefined,
      problem,
      evidence: result.evidence,
      work: result.work && (await readWork(context, result.work, false)),
    })),
  );
  return {
    ...task,
    commit: record?.status.state === 'completed' ? record.status.commit : undefined,
    usage: record?.lanes.length ? usageReport(spendOf(record)) : undefined,
    run_id: record?.runId || undefined,
    note: record?.note,
    candidate: chosen?.number,
    lanes: record?.lanes.toSorted((one, other) => one.startedAt - other.startedAt) ?? [],
    evidence,
    work: work && (await readWork(context, work, wanted.withDiff)),
    candidates: candidates.length > 0 ? candidates : undefined,
  };
}

/** A task that the ledger knows, and the backlog no longer has. */
const departed = (id: string, record: TaskRecord | undefined): TaskReport => ({
  ...(record && describeRecord(record)),
  id,
  title: record?.task.title ?? id,
  state: record?.status.state === 'completed' ? 'done' : 'held',
  detail: "not in this run's backlog",
  depends_on: [],
});

function findCandidate(id: string, results: CandidateResult[], choice: string): CandidateResult {
  const found = results.find(({ number }) => number === Number(choice));
  if (found) return found;
  const known = results.length > 0 ? `It has ${results.map(({ number }) => number).join(', ')}` : 'It has none';
  throw new UserError(`${oneLine(id)} has no candidate "${oneLine(choice)}". ${known}.`);
}

async function readWork({ project, checkout }: Context, work: Work, withDiff: boolean): Promise<WorkReport> {
  const clones = existsSync(project.clone) ? [new Git({ cwd: project.clone, gitDir: project.clone })] : [];
  for (const git of [...clones, checkout.git]) {
    if (!(await git.resolve(`${work.commit}^{commit}`))) continue;
    const compare = (form: string) =>
      git.text(['-c', 'core.quotePath=false', 'diff-tree', '-r', '--find-renames', form, work.base, work.commit]);
    const [stat, diff] = await Promise.all([compare('--stat'), withDiff ? compare('--patch') : undefined]);
    return { ...work, stat, diff: diff && `${diff}\n` };
  }
  return { ...work, stat: null };
}
