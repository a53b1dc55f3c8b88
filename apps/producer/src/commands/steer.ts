import { UserError } from '#shared/errors';
import { postCancel, postEvent } from '#shared/redis/events';
import type { Perform } from '../cli/command.ts';
import { answer } from '../cli/output.ts';
import { type Options, openStore, readContext } from '../context.ts';
import { readCurrentLedger } from '../report/snapshot.ts';
import { isProducerLive } from '../run/producer-lease.ts';

const CONFIRMATIONS = {
  pause: 'Paused. The tasks in flight go on, and no new one starts until `sluice resume`.',
  resume: 'Resumed.',
  stop: 'Stopping. The tasks in flight finish first; `sluice stop --now` cancels them.',
  cancel: 'Cancelled. The work in flight is saved, and the next run resumes from it.',
};

export const pause: Perform = (options) => steer(options, 'pause');
export const resume: Perform = (options) => steer(options, 'resume');
export const stop: Perform = (options) => steer(options, options.now ? 'cancel' : 'stop');

async function steer(options: Options, wish: keyof typeof CONFIRMATIONS): Promise<number> {
  await using store = await openStore(await readContext(options));
  const [{ run }, hasProducer] = await Promise.all([readCurrentLedger(store), isProducerLive(store)]);
  if (!run || run.ending)
    throw new UserError('No run is live. `sluice status` shows the last one, and `sluice run` starts one.');
  // Without a producer nothing could land, so a stop has nothing to wait for.
  const action = wish === 'stop' && !hasProducer ? 'cancel' : wish;
  if (action === 'cancel') await postCancel(store, run.id);
  else if (!hasProducer) throw new UserError('The run was interrupted. `sluice run` resumes it.');
  else
    await postEvent(
      store,
      action === 'stop' ? { type: 'stop', runId: run.id, now: false } : { type: action, runId: run.id },
    );
  answer(options, { run_id: run.id, action }, () => CONFIRMATIONS[action]);
  return 0;
}
