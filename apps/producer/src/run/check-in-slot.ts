import { UserError } from '#shared/errors';
import type { TaskCard } from '#shared/protocol/jobs';
import { type CommitCheck, type Journal, checkCommit, openSite, openWorkshop } from '#worker';
import { stopSignal } from '../cli/signals.ts';
import { type Context, openRepository } from '../context.ts';
import { makeRunSpec } from './run-spec.ts';

/** The result holds the end of the output, redacted. */
const silent: Journal = () => ({ write() {}, async [Symbol.asyncDispose]() {} });

/** Runs `setup` and validation on a commit, in a slot of this machine and outside any run. */
export async function checkInSlot(context: Context, commit: string, tasks: TaskCard[]): Promise<CommitCheck> {
  const { checkout, project, settings } = context;
  await using repository = await openRepository(context);
  const { clone } = repository;
  if (!(await clone.lookUp(commit)))
    throw new UserError(`Commit ${commit} is not on this machine. Run this command where \`sluice run\` ran.`);
  const site = openSite({ checkout, project, clone, redisUrl: settings.redis_url });
  const signal = stopSignal();
  try {
    const spec = await makeRunSpec(repository, settings, { runId: 'check', base: commit, backlogPaths: [] });
    return await checkCommit({ workshop: await openWorkshop(site, spec), journal: silent, signal }, commit, tasks);
  } catch (error) {
    throw signal.aborted ? new UserError(String(signal.reason)) : error;
  } finally {
    await site.close();
  }
}
