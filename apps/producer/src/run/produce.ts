import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { UserError, messageOf } from '#shared/errors';
import type { EventOf } from '#shared/ledger/events';
import { wallClockGuard } from '#shared/ledger/guards';
import { readLedger } from '#shared/ledger/read';
import type { Ending } from '#shared/ledger/state';
import { describeValidation } from '#shared/prompts/reviewer';
import type { RunSpec } from '#shared/protocol/run-spec';
import { LIVE_PROJECTS } from '#shared/redis/keys';
import type { Store } from '#shared/redis/store';
import { atMost } from '#shared/waiting';
import { ResultBranch } from '../branch/result-branch.ts';
import { TaskBranches } from '../branch/task-branches.ts';
import type { UserRepository } from '../branch/user-repository.ts';
import type { Context } from '../context.ts';
import type { Survey } from '../plan/survey.ts';
import type { Snapshot } from '../report/snapshot.ts';
import { BacklogWatch } from './backlog-watch.ts';
import { Dispatcher } from './dispatcher.ts';
import { publishMarks, showOnBranch } from './finish-run.ts';
import { Inbox, type Letter } from './inbox.ts';
import { LedgerKeeper, type LedgerListener } from './ledger-keeper.ts';
import { beginRun, chooseOpening, reconcile } from './open-run.ts';
import type { ProducerLease } from './producer-lease.ts';
import { Queues } from './queues.ts';
import { RunLoop } from './run-loop.ts';
import { makeRunSpec } from './run-spec.ts';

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

/** After a signal or the deadline, how long Redis gets before the run ends without it. */
const PATIENCE_MS = 4000;
const GOODBYE_MS = 500;

/** One run, from its start or resumption to its decision. */
export async function produce(production: Production): Promise<Snapshot> {
  const { context, survey, store, lease, repository, log, signal } = production;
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

  const warn = (warning: string) => void keeper.fold({ type: 'warned', warning });
  const [taskBranches] = await Promise.all([
    TaskBranches.open(repository, warn),
    store.redis.client.multi().del(store.keys.pauses).sadd(LIVE_PROJECTS, project.name).exec(),
  ]);
  const abandoned = stored.ledger.run?.endedAt === undefined && !opening.resumes ? stored.ledger.run?.id : undefined;
  if (abandoned) await new Queues(store, abandoned).destroy();

  // What was posted while no producer ran belongs to the run as it was then.
  let deliver = (letters: Letter[]) => {
    for (const { event, position } of letters) {
      if (event && event.type !== 'checked') keeper.fold(event);
      keeper.position = position;
    }
  };
  const onError = (error: unknown) => log.warn(messageOf(error));
  const inbox = new Inbox(
    { store, project, clone: repository.clone, onError, deliver: (letters) => deliver(letters) },
    stored.position,
  );
  if (opening.resumes) reconcile(keeper, survey);
  await inbox.catchUp();
  beginRun(keeper, opening, survey, settings, warnings);
  keeper.publish({ spec, outline: survey.plan.outline });

  const queues = new Queues(store, opening.runId);
  const dispatcher = new Dispatcher({ keeper, queues, branch, settings, uncommitted: survey.uncommitted }, survey.plan);
  const settle = () =>
    branch.settle((digest) =>
      survey.plan.backlog.tasks.some(
        (task, index) => task.status.state !== 'done' && survey.plan.outline.tasks[index]?.digest === digest,
      ),
    );
  let failedCheck: string | undefined;
  const loop = new RunLoop({
    store,
    keeper,
    queues,
    branch,
    dispatcher,
    signal,
    leaseMs: lease.ms,
    backlog: new BacklogWatch(context.checkout.root, survey.plan, survey.replan),
    async onChecked(event) {
      failedCheck = problemWithBase(event, settings.allow_red_base);
      if (failedCheck) keeper.fold({ type: 'cancelled', ending: { decision: 'blocked', reason: failedCheck } });
      else await settle();
    },
  });
  if (keeper.run.base === 'green') await settle();
  deliver = (letters) => loop.deliver(letters);

  const snapshot = (): Snapshot => ({
    outline: dispatcher.plan.outline,
    ledger: keeper.ledger,
    fleet: { ...loop.fleet, now: keeper.clock.now() },
    isLive: keeper.run.endedAt === undefined,
  });
  keeper.listen(production.onStart(snapshot));
  keeper.listen((_, change) => change.tasks?.forEach((record) => showOnBranch(taskBranches, record)));

  void inbox.follow();
  try {
    const ending = await driveOrGiveUp(loop, keeper, signal);
    const warning = failedCheck
      ? undefined
      : await publishMarks(branch, survey.history, dispatcher.plan.outline.backlog, keeper.ledger);
    if (warning) warn(warning);
    await taskBranches.idle();
    keeper.fold({ type: 'run-ended', ending, at: keeper.clock.now() });
    const goodbye = Promise.all([
      keeper.flush(),
      queues.destroy(),
      store.redis.client.srem(LIVE_PROJECTS, project.name),
    ]);
    await atMost(store.redis.client.status === 'ready' ? PATIENCE_MS : GOODBYE_MS, goodbye);
  } finally {
    inbox.close();
    await taskBranches.idle();
  }
  if (failedCheck) throw new UserError(failedCheck);
  return snapshot();
}

/** A run waits out an outage of Redis, but not past a signal or its deadline. */
async function driveOrGiveUp(loop: RunLoop, keeper: LedgerKeeper, signal: AbortSignal): Promise<Ending> {
  const stopped = (): Ending | undefined =>
    signal.aborted ? { decision: 'stopped', reason: String(signal.reason) } : undefined;
  const cancel = () => loop.inTurn(() => void keeper.fold({ type: 'cancelled', ending: stopped() as Ending }));
  if (signal.aborted) cancel();
  signal.addEventListener('abort', cancel);

  const over = new AbortController();
  const giveUp = async (): Promise<Ending> => {
    for (;;) {
      await sleep(250, undefined, { signal: over.signal });
      const ending = stopped() ?? wallClockGuard(keeper.run, keeper.clock.now());
      if (ending) return sleep(PATIENCE_MS, ending, { signal: over.signal });
    }
  };
  try {
    return await Promise.race([loop.drive(), giveUp()]);
  } finally {
    over.abort();
    loop.stop();
  }
}

function problemWithBase({ setupPassed, validation }: EventOf<'checked'>, allowRed: boolean): string | undefined {
  const failure = describeValidation(validation);
  if (!setupPassed)
    return `\`setup\` fails before any task has run. Fix it in sluice.yaml; no agent was started. ${failure}`;
  if (validation.passed !== false || allowRed) return undefined;
  return `Validation fails before any task has run, so no work could pass. Fix that, or set allow_red_base: true; no agent was started. ${failure}`;
}
