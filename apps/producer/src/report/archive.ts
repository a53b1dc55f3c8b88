import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '#shared/errors';
import { safeName } from '#shared/git/refs';
import type { Project } from '#shared/project';
import { say } from '../cli/output.ts';
import type { Snapshot } from './snapshot.ts';

export const ARCHIVE_FORMAT = 1;
export const ARCHIVE_SUFFIX = '.jsonl';

/**
 * Keeps a run for `sluice runs` and `--run`, because Redis holds only the latest. It never throws.
 * The file has two lines, the run and then its tasks, so that a listing reads only the first.
 */
export function archiveRun(project: Project, { outline, ledger }: Snapshot): void {
  const { run } = ledger;
  if (!run) return;
  try {
    const records = [...ledger.tasks.values()].filter(
      ({ runId, status }) => runId === run.id || status.state !== 'completed',
    );
    const lines = [
      { format: ARCHIVE_FORMAT, run },
      { outline, records },
    ].map((part) => `${JSON.stringify(part)}\n`);
    const path = join(project.runs, safeName(run.id) + ARCHIVE_SUFFIX);
    mkdirSync(project.runs, { recursive: true, mode: 0o700 });
    writeFileSync(`${path}.draft`, lines.join(''));
    renameSync(`${path}.draft`, path);
  } catch (error) {
    say(`warning: \`sluice runs\` will not list this run: ${messageOf(error)}`);
  }
}
