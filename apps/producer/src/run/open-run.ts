import { autotuneConfig } from '#shared/autotune/state';
import { deadlineOf } from '#shared/ledger/guards';
import type { Run } from '#shared/ledger/state';
import { type PostedEvent, isTokenOf } from '#shared/protocol/events';
import { projectCommands } from '#shared/roles';
import type { RunSettings } from '#shared/settings/schema';
import { unshippedOf } from '../branch/history.ts';
import { cardOf } from '../plan/plan.ts';
import type { Survey } from '../plan/survey.ts';
import type { LedgerKeeper } from './ledger-keeper.ts';
import { limitsOf } from './run-spec.ts';
import { newRunId } from './token.ts';

export interface Opening {
  runId: string;
  startedAt: number;
  deadline: number | undefined;
  resumes: boolean;
}

/** A run with no recorded decision resumes, if it is for this branch and backlog. */
export function chooseOpening(
  keeper: LedgerKeeper,
  unread: PostedEvent[],
  { history, plan }: Survey,
  settings: RunSettings,
): Opening {
  const { run } = keeper.ledger;
  const now = keeper.clock.now();
  const wasStopped = unread.some((event) => event.type === 'stop' && event.now && event.runId === run?.id);
  const resumes =
    run !== undefined &&
    !run.ending &&
    !wasStopped &&
    run.branch === history.branch &&
    run.backlog === plan.backlog.source;
  const { id: runId, startedAt } = resumes ? run : { id: newRunId(now), startedAt: now };
  return { runId, startedAt, resumes, deadline: deadlineOf({ startedAt, limits: limitsOf(settings) }) };
}

/** The ref is the commit point: where the ledger of an interrupted run disagrees with git, git is right. */
export function reconcile(keeper: LedgerKeeper, { history, plan }: Survey): void {
  const { ledger } = keeper;
  const unshipped = unshippedOf(history);
  for (const { id, attempt, commit } of unshipped) {
    const planned = plan.graph.byId.get(id)?.task;
    const task = ledger.tasks.get(id)?.task ?? (planned && cardOf(plan.assignmentOf(planned).brief));
    if (task?.id === id && isTokenOf(keeper.run.id, attempt)) keeper.fold({ type: 'reconciled', task, commit });
  }
  for (const { task, status } of [...ledger.tasks.values()].filter(({ runId }) => runId === keeper.run.id)) {
    const isOpenAgain = plan.graph.byId.get(task.id)?.task?.state === 'open';
    if (status.state === 'completed' && isOpenAgain) keeper.fold({ type: 'reconciled', task });
  }
}

export function beginRun(
  keeper: LedgerKeeper,
  opening: Opening,
  { history, plan }: Survey,
  settings: RunSettings,
  warnings: string[],
): void {
  const base: Run['base'] = settings.setup.length + projectCommands(settings).length > 0 ? 'unchecked' : 'green';
  const common = { limits: limitsOf(settings), base, warnings, autotune: autotuneConfig(settings) };
  if (opening.resumes) keeper.fold({ type: 'run-resumed', ...common });
  else
    keeper.fold({
      type: 'run-started',
      ...common,
      id: opening.runId,
      at: opening.startedAt,
      branch: history.branch,
      backlog: plan.backlog.source,
    });
}
