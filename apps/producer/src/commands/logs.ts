import { existsSync } from 'node:fs';
import { z } from 'zod';
import { UserError } from '#shared/errors';
import { taskLogPath } from '#shared/project';
import type { Store } from '#shared/redis/store';
import { oneLine, printable } from '#shared/text';
import type { Perform } from '../cli/command.ts';
import { jsonText, pour } from '../cli/output.ts';
import { type Options, openStore, readContext } from '../context.ts';
import { findTask } from '../plan/find-task.ts';
import { followRun } from '../report/follow-run.ts';
import { readLog, startOfLastLines } from '../report/log-file.ts';
import { type Snapshot, readSnapshot } from '../report/snapshot.ts';
import { standingOf } from '../schedule/standing.ts';

export const logs: Perform = async (options, [named]) => {
  if ((named === undefined) === !options.landings)
    throw new UserError('Name one task, as in `sluice logs api`, or pass --landings.');
  const tail = linesWanted(options);
  const context = await readContext(options);
  const isPlain = !options.follow && existsSync(taskLogPath(context.project, named));
  await using store = isPlain ? undefined : await openStore(context);
  const snapshot = store && (await readSnapshot(store));
  const isKnown = named === undefined || !snapshot || snapshot.ledger.tasks.has(named);
  const id = isKnown ? named : findTask(snapshot.outline.tasks, named).id;
  const path = taskLogPath(context.project, id);

  let isGrowing = Boolean(options.follow && snapshot && mayWrite(snapshot, id));
  if (!isGrowing && !existsSync(path)) {
    const what = id === undefined ? 'No landing has written a log' : `${oneLine(id)} has written no log`;
    throw new UserError(
      `${what} on this machine. The machine of \`sluice run\` keeps every log until \`sluice clean\`.`,
    );
  }
  const ending = isGrowing && store && snapshot ? untilQuiet(store, snapshot, id) : undefined;
  void ending?.catch(() => {}).then(() => (isGrowing = false));

  const pieces = readLog(path, tail === undefined ? 0 : await startOfLastLines(path, tail), () => isGrowing);
  for await (const text of options.json ? asJson(id, path, pieces) : pieces) {
    if (!(await pour(options.json ? text : printable(text)))) return 0;
  }
  await ending;
  return 0;
};

function linesWanted(options: Options): number | undefined {
  const text = z.string().optional().parse(options.tail);
  if (text === undefined) return undefined;
  if (!/^\d+$/.test(text)) throw new UserError(`--tail takes a number of lines, not "${oneLine(text)}".`);
  return Number(text);
}

function mayWrite({ isLive, outline, ledger }: Snapshot, id: string | undefined): boolean {
  if (!isLive || id === undefined || ledger.inFlight.has(id)) return isLive;
  const task = outline.tasks.find((one) => one.id === id);
  return task !== undefined && standingOf(task, ledger).state === 'open';
}

async function untilQuiet(store: Store, first: Snapshot, id: string | undefined): Promise<void> {
  for await (const snapshot of followRun(store, first)) if (!mayWrite(snapshot, id)) return;
}

/** One document, written as the log is read, so that its size does not matter. */
async function* asJson(id: string | undefined, path: string, pieces: AsyncIterable<string>): AsyncGenerator<string> {
  yield `{"task_id": ${jsonText(id ?? null)}, "path": ${jsonText(path)}, "text": "`;
  for await (const piece of pieces) yield jsonText(piece).slice(1, -1);
  yield '"}\n';
}
