import type { Ending } from '#shared/ledger/state';
import type { History } from '../branch/history.ts';
import type { BacklogPlace } from '../plan/outline.ts';
import { publishMarks } from './finish-run.ts';
import type { Patience } from './patience.ts';
import type { StartedRun } from './start-run.ts';

/** Publishes the done marks, records the decision and removes the queues. Without Redis, the next run resumes. */
export async function endRun(
  { keeper, branch, taskBranches, queues }: StartedRun,
  ending: Ending,
  marking: { history: History; backlog: BacklogPlace } | undefined,
  patience: Patience,
): Promise<void> {
  // A producer that cannot prove its lease leaves the branch alone, since another one may be landing on it.
  const isProducer = await patience.for(keeper.flush());
  const warning =
    isProducer && marking && (await publishMarks(branch, marking.history, marking.backlog, keeper.ledger));
  if (warning) keeper.fold({ type: 'warned', warning });
  await taskBranches.idle();
  keeper.fold({ type: 'run-ended', ending, at: keeper.clock.now() });
  if (isProducer) await patience.for(keeper.flush().then(() => queues.destroy()));
}
