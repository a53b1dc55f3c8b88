import { createReadStream, existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import { UserError } from '#shared/errors';
import { type Run, applyChange, emptyLedger, runSchema, taskRecordSchema } from '#shared/ledger/state';
import type { Project } from '#shared/project';
import { oneLine, someOf } from '#shared/text';
import { type Context, openStore } from '../context.ts';
import { outlineSchema } from '../plan/outline.ts';
import { ARCHIVE_FORMAT, ARCHIVE_SUFFIX } from './archive.ts';
import { type Snapshot, readSnapshot, runOf } from './snapshot.ts';

const headSchema = z.object({ format: z.literal(ARCHIVE_FORMAT), run: runSchema });
const bodySchema = z.object({ outline: outlineSchema, records: z.array(taskRecordSchema) });

/** The latest run, or the one whose id contains `wanted`. */
export async function chosenSnapshot(context: Context, wanted: string | undefined): Promise<Snapshot | undefined> {
  await using store = await openStore(context);
  const latest = await readSnapshot(store);
  if (wanted === undefined) return latest;

  const latestIds = latest ? [runOf(latest).id] : [];
  const ids = [...new Set([...latestIds, ...archivedIds(context.project)])];
  const [id, ...others] = ids.filter((one) => one.toLowerCase().includes(wanted.trim().toLowerCase()));
  if (id === undefined) throw new UserError(`There is no run "${oneLine(wanted)}". \`sluice runs\` lists them.`);
  if (others.length > 0)
    throw new UserError(`"${oneLine(wanted)}" fits ${someOf([id, ...others])}. Give more of the run's id.`);
  return latestIds.includes(id) ? latest : await readArchivedSnapshot(context.project, id);
}

/** Newest first. */
export const archivedIds = ({ runs }: Project): string[] =>
  (existsSync(runs) ? readdirSync(runs) : [])
    .filter((name) => name.endsWith(ARCHIVE_SUFFIX))
    .map((name) => basename(name, ARCHIVE_SUFFIX))
    .toSorted()
    .toReversed();

export const readArchivedRun = async (project: Project, id: string): Promise<Run> =>
  (await readLine(project, id, 0, headSchema)).run;

async function readArchivedSnapshot(project: Project, id: string): Promise<Snapshot> {
  const run = await readArchivedRun(project, id);
  const { outline, records } = await readLine(project, id, 1, bodySchema);
  const ledger = emptyLedger();
  applyChange(ledger, { run, tasks: records });
  return { outline, ledger, fleet: { now: run.endedAt ?? run.startedAt, workers: [], pauses: [] }, isLive: false };
}

async function readLine<Part>(project: Project, id: string, index: number, schema: z.ZodType<Part>): Promise<Part> {
  const path = join(project.runs, id + ARCHIVE_SUFFIX);
  const input = createReadStream(path);
  try {
    const lines = [];
    for await (const line of createInterface({ input })) if (lines.push(line) > index) break;
    return schema.parse(JSON.parse(lines[index] ?? ''));
  } catch (cause) {
    throw new UserError(`${path} is damaged, or a newer Sluice wrote it. Delete it, or upgrade Sluice.`, { cause });
  } finally {
    input.destroy();
  }
}
