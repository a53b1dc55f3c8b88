import { messageOf } from '#shared/errors';
import type { Run } from '#shared/ledger/state';
import type { Perform } from '../cli/command.ts';
import { answer, say } from '../cli/output.ts';
import { readContext } from '../context.ts';
import { archivedIds, chosenSnapshot, readArchivedRun } from '../report/earlier-runs.ts';
import { decisionOf } from '../report/report.ts';
import { runOf } from '../report/snapshot.ts';
import { usageReport } from '../report/task-reports.ts';
import { describeUsage, duration, paint } from '../view/format.ts';

export const runs: Perform = async (options) => {
  const context = await readContext(options);
  const latest = await chosenSnapshot(context, undefined);
  const entries = latest ? [entryOf(runOf(latest), latest.isLive)] : [];
  for (const id of archivedIds(context.project).filter((one) => one !== latest?.ledger.run?.id)) {
    await readArchivedRun(context.project, id).then(
      (run) => entries.push(entryOf(run, false)),
      (error: unknown) => say(`warning: ${messageOf(error)}`),
    );
  }
  entries.sort((one, other) => other.started_at.localeCompare(one.started_at));
  answer(options, { runs: entries }, () => (entries.length > 0 ? table(entries) : 'No run yet. Next: sluice run'));
  return 0;
};

const entryOf = (run: Run, isLive: boolean) => ({
  run_id: run.id,
  ...decisionOf(run, isLive),
  branch: run.branch,
  started_at: new Date(run.startedAt).toISOString(),
  seconds: run.endedAt === undefined ? null : (run.endedAt - run.startedAt) / 1000,
  completed: run.completed,
  deferred: run.deferred,
  usage: usageReport(run.spend),
});

function table(entries: ReturnType<typeof entryOf>[]): string {
  const heads = ['RUN', 'DECISION', 'LANDED', 'DEFERRED', 'TIME', 'SPEND'];
  const rows = entries.map(({ run_id: id, decision, completed, deferred, seconds, usage }) =>
    [id, decision, completed, deferred, seconds === null ? '-' : duration(seconds), describeUsage(usage)].map(String),
  );
  const widths = heads.map((name, at) => Math.max(name.length, ...rows.map((row) => row[at]?.length ?? 0)));
  const line = (row: string[]) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd();
  return [paint('bold', line(heads)), ...rows.map(line), '', 'Next: sluice status --run RUN'].join('\n');
}
