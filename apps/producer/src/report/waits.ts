import { head, oneLine } from '#shared/text';
import type { Snapshot } from './snapshot.ts';

/** Why a live run is not going at full speed. */
export function waitsOf({ ledger: { run }, fleet }: Snapshot): string[] {
  if (!run || run.ending) return [];
  const waits: string[] = [];
  if (run.mode === 'paused') waits.push('Paused: no new task starts until `sluice resume`.');
  if (run.mode === 'stopping') waits.push('Stopping: the tasks in flight finish first.');
  if (run.base === 'red') waits.push('Validation fails on the tip, so tasks run one at a time.');
  if (!fleet.workers.some(({ runId, capacity }) => runId === run.id && capacity > 0)) {
    waits.push('Waiting for a worker. Start one with `sluice worker` in any clone, with the same Redis.');
  }
  for (const { name, problem } of fleet.workers)
    if (problem) waits.push(`Worker ${name} takes no task: ${oneLine(problem)}`);
  for (const { agent, until, detail } of fleet.pauses) {
    const when =
      until === undefined ? 'is out for the rest of the run' : `is paused until ${new Date(until).toLocaleString()}`;
    waits.push(`${agent} ${when}: ${head(oneLine(detail), 200)}`);
  }
  return waits;
}
