import { messageOf } from '#shared/errors';
import { readLedger } from '#shared/ledger/read';
import { ResultBranch } from '../branch/result-branch.ts';
import { TaskBranches } from '../branch/task-branches.ts';
import { Inbox } from './inbox.ts';
import { LedgerKeeper } from './ledger-keeper.ts';
import { beginRun, chooseOpening, reconcile } from './open-run.ts';
import type { Production } from './produce.ts';
import { Queues } from './queues.ts';
import { makeRunSpec } from './run-spec.ts';

export interface StartedRun {
  keeper: LedgerKeeper;
  branch: ResultBranch;
  taskBranches: TaskBranches;
  inbox: Inbox;
  queues: Queues;
}

/** Brings the ledger up to date with git and the stream, and opens a run in it or resumes the last one. */
export async function startRun(production: Production): Promise<StartedRun> {
  const { context, survey, store, lease, repository, log } = production;
  const { settings, project } = context;
  const [stored, branch] = await Promise.all([readLedger(store), ResultBranch.open(repository, survey.history)]);
  const keeper = new LedgerKeeper(store, lease, stored);
  const opening = chooseOpening(keeper, stored.unread, survey, settings);
  const spec = await makeRunSpec(repository, settings, {
    runId: opening.runId,
    deadline: opening.deadline,
    base: branch.tip,
    backlogPaths: survey.plan.backlog.paths,
  });
  const warnings = [...survey.warnings, ...store.redis.warnings, ...(await production.beforeStart(spec))];

  // Nothing is removed on the word of a lease that another producer has taken meanwhile.
  await keeper.flush();
  const previous = opening.resumes ? undefined : keeper.ledger.run;
  const [taskBranches] = await Promise.all([
    TaskBranches.open(repository, (warning) => void keeper.fold({ type: 'warned', warning })),
    store.redis.client.del(store.keys.pauses),
    // Also after a good end: a worker that left late has made some of their keys again.
    previous && new Queues(store, previous.id).destroy(),
  ]);

  const onError = (error: unknown) => log.warn(messageOf(error));
  const inbox = new Inbox({ store, project, clone: repository.clone, onError }, stored.position);
  if (opening.resumes) reconcile(keeper, survey);
  // What was posted while no producer ran belongs to the run as it was then.
  await inbox.catchUp((letters) => {
    for (const { event, position } of letters) {
      if (event && event.type !== 'checked') keeper.fold(event);
      keeper.position = position;
    }
  });
  beginRun(keeper, opening, survey, settings, warnings);
  keeper.publish({ spec, outline: survey.plan.outline });
  return { keeper, branch, taskBranches, inbox, queues: new Queues(store, opening.runId) };
}
