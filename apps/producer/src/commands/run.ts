import { refuseOpenRedis } from '#shared/redis/trust';
import { atMost } from '#shared/waiting';
import type { Perform } from '../cli/command.ts';
import { createLog } from '../cli/log.ts';
import { say } from '../cli/output.ts';
import { CTRL_C, stopSignal } from '../cli/signals.ts';
import { type Context, openRepository, openStore, readContext } from '../context.ts';
import { isDetached } from '../detach/handover.ts';
import { type Survey, survey } from '../plan/survey.ts';
import { archiveRun } from '../report/archive.ts';
import { exitCodeOf, runReport } from '../report/report.ts';
import type { Snapshot } from '../report/snapshot.ts';
import { releaseProducerLease, takeProducerLease } from '../run/producer-lease.ts';
import { showProgress } from '../view/progress.ts';
import { chosenTasks, plan } from './plan.ts';
import { answerWithReport } from './status.ts';

const GOODBYE_MS = 500;

/** Something that follows a run from its start. */
interface Watcher {
  watch(read: () => Snapshot): void;
}

export const run: Perform = async (flags, args) => {
  if (flags.dryRun) return plan(flags, args);
  const background = isDetached() ? await (await import('../detach/background.ts')).Background.connect() : undefined;
  const options = background?.options ?? flags;
  const context = await readContext(options);
  if (options.detach) return (await import('../detach/foreground.ts')).detach(context, options);
  // Bad input is refused before Redis starts or anything is written.
  const surveyed = await survey(context, chosenTasks(options));

  await using notifier = await openNotifier(context);
  const { snapshot, signal } = await runProject(context, surveyed, [notifier, background]);
  const report = runReport(snapshot);
  if (!(await background?.end(report))) await answerWithReport(options, context.checkout, report);
  return report.decision === 'stopped' && signal.reason === CTRL_C ? 130 : exitCodeOf(report);
};

async function openNotifier({ settings: { notify }, checkout: { root } }: Context) {
  if (!notify) return undefined;
  const { Notifier } = await import('../notify/notifier.ts');
  return new Notifier({ notify, root }, (problem) => say(`warning: ${problem}`));
}

async function runProject(
  context: Context,
  firstSurvey: Survey,
  watchers: (Watcher | undefined)[],
): Promise<{ snapshot: Snapshot; signal: AbortSignal }> {
  const { settings, checkout, project } = context;
  const loading = Promise.all([import('#worker'), import('../run/produce.ts')]);
  await using store = await openStore(context);
  refuseOpenRedis(store.redis, settings);
  await using repository = await openRepository(context);
  const [{ Worker, openSite }, { produce }] = await loading;

  const log = createLog();
  const lease = await takeProducerLease(store, settings.lease_seconds * 1000, () =>
    say('Another run may be live. Waiting to see whether it is.'),
  );
  const signal = stopSignal();
  const site = openSite({ checkout, project, clone: repository.clone, redisUrl: settings.redis_url });
  const worker =
    settings.concurrency > 0
      ? new Worker({ site, store, settings, log, onRefusal: (error) => log.warn(error.message) })
      : undefined;
  // Work is saved at once, also if the producer is stuck on a Redis that is down.
  signal.addEventListener('abort', () => void worker?.stop());
  let progress: ReturnType<typeof showProgress> | undefined;
  let current: (() => Snapshot) | undefined;
  try {
    const snapshot = await produce({
      context,
      store,
      lease,
      repository,
      log,
      signal,
      survey: await firstSurvey.refreshed(),
      async beforeStart(spec) {
        const warnings = (await worker?.prepare(spec)) ?? [];
        await worker?.start();
        return warnings;
      },
      onStart(read) {
        current = read;
        for (const warning of read().ledger.run?.warnings ?? []) log.warn(warning);
        for (const watcher of watchers) watcher?.watch(read);
        progress = showProgress(read);
        return progress.listener;
      },
    });
    return { snapshot, signal };
  } finally {
    progress?.[Symbol.dispose]();
    // Also a run that its check before the start has ended.
    if (current?.().isLive === false) archiveRun(project, current());
    await worker?.stop();
    await Promise.all([site.close(), atMost(GOODBYE_MS, releaseProducerLease(store, lease))]);
  }
}
