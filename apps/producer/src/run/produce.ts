import type { Logger } from 'pino';
import { UserError } from '#shared/errors';
import type { RunSpec } from '#shared/protocol/run-spec';
import { explainRefusal } from '#shared/redis/connect-check';
import type { Store } from '#shared/redis/store';
import type { UserRepository } from '../branch/user-repository.ts';
import type { Context } from '../context.ts';
import type { Survey } from '../plan/survey.ts';
import type { Snapshot } from '../report/snapshot.ts';
import { BacklogWatch } from './backlog-watch.ts';
import { BaseCheck } from './base-check.ts';
import { Dispatcher } from './dispatcher.ts';
import { endRun } from './end-run.ts';
import { showOnBranch } from './finish-run.ts';
import type { LedgerListener } from './ledger-keeper.ts';
import { Patience } from './patience.ts';
import { type ProducerLease, keepRenewed } from './producer-lease.ts';
import { RunLoop } from './run-loop.ts';
import { type StartedRun, startRun } from './start-run.ts';

export interface Production {
  context: Context;
  survey: Survey;
  store: Store;
  lease: ProducerLease;
  repository: UserRepository;
  log: Logger;
  /** Aborted, with the reason to report, by Ctrl-C and SIGTERM. */
  signal: AbortSignal;
  /** The last chance to refuse before anything is written. Returns warnings. */
  beforeStart(spec: RunSpec): Promise<string[]>;
  /** `snapshot` costs nothing, and is current whenever it is called. */
  onStart(snapshot: () => Snapshot): LedgerListener;
}

/** One run, from its start or resumption to its decision. */
export async function produce(production: Production): Promise<Snapshot> {
  const { store, lease, signal } = production;
  using _renewing = keepRenewed(store, lease);
  using patience = new Patience(store, signal);
  try {
    const run = await patience.for(startRun(production));
    if (!run) throw new UserError(`The run was ${String(signal.reason)} before it began.`);
    patience.watchDeadline(run.keeper);
    return await conduct(production, run, patience);
  } catch (error) {
    throw explainRefusal(error, store.redis.label);
  }
}

async function conduct(production: Production, run: StartedRun, patience: Patience): Promise<Snapshot> {
  const { context, survey, store, lease, signal } = production;
  const { settings } = context;
  const { keeper, queues, branch, inbox, taskBranches } = run;
  const dispatcher = new Dispatcher({ keeper, queues, branch, settings, uncommitted: survey.uncommitted }, survey.plan);
  const baseCheck = new BaseCheck({ keeper, branch, plan: survey.plan, allowRed: settings.allow_red_base });
  const backlog = new BacklogWatch(context.checkout.root, survey.plan, survey.replan);
  const loop = new RunLoop({ ...run, store, dispatcher, baseCheck, backlog, signal, leaseMs: lease.ms });
  const snapshot = (): Snapshot => ({
    outline: dispatcher.plan.outline,
    ledger: keeper.ledger,
    fleet: { ...loop.fleet, now: keeper.clock.now() },
    isLive: keeper.run.endedAt === undefined,
  });
  keeper.listen(production.onStart(snapshot));
  keeper.listen((_, change) => change.tasks?.forEach((record) => showOnBranch(taskBranches, record)));

  try {
    await baseCheck.settleIfGreen();
    void inbox.follow((letters) => loop.deliver(letters));
    const ending = (await patience.for(loop.drive())) ?? (await patience.lost);
    loop.stop();
    const marking = baseCheck.problem
      ? undefined
      : { history: survey.history, backlog: dispatcher.plan.outline.backlog };
    await endRun(run, ending, marking, patience);
  } finally {
    loop.stop();
    inbox.close();
    await taskBranches.idle();
  }
  if (baseCheck.problem) throw new UserError(baseCheck.problem);
  return snapshot();
}
