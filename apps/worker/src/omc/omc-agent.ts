import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { messageOf } from '#shared/errors';
import { UNKNOWN_USAGE } from '#shared/protocol/usage';
import type { Agent, LaneEnd, LaneRequest } from '../agents/agent.ts';
import { detailOf } from '../agents/cli/run-cli.ts';
import { trailingJson } from '../agents/trailing-json.ts';
import { OMC_FOLDER } from './requirements.ts';
import { type Tmux, startTmux } from './tmux.ts';

// omc takes the team's name and its worker's role from these words, so they are never the task's own.
const TASK_FILE = `${OMC_FOLDER}/sluice-task.md`;
const ORDER = `Implement the task in ${TASK_FILE}`;
const HOW_TO_END = 'What you would end with goes in the `result` of transition-task-status, as its last lines.\n';

const LONGEST_POLL_MS = 10_000;
const SHUTDOWN_MS = 10_000;

const UNFINISHED: Record<string, string | undefined> = {
  failed: 'gave up',
  pending: 'never took its task. Check that the CLI starts without asking anything',
};

const startedSchema = z.object({ teamName: z.string() });
const taskSchema = z.object({
  data: z.object({ task: z.object({ status: z.string(), result: z.string().nullish(), error: z.string().nullish() }) }),
});

/**
 * The agent's CLI as an omc worker. Each candidate is an omc team of one that works in the candidate's own slot. In a
 * worktree of omc's it would lack `setup`, nobody would save it after a crash, and omc's shutdown could delete it.
 */
export const underOmc = (agent: Agent): Agent => ({
  ...agent,
  reports: 'nothing',
  async run(lane) {
    const end = await runTeam(agent.name, lane).catch(
      (error: unknown): LaneEnd => ({ kind: 'failed', detail: detailOf(messageOf(error)) }),
    );
    return { end: lane.signal.aborted ? { kind: 'aborted' } : end, usage: UNKNOWN_USAGE };
  },
});

async function runTeam(agent: string, lane: LaneRequest): Promise<LaneEnd> {
  const taskFile = join(lane.workplace.tree, TASK_FILE);
  await mkdir(dirname(taskFile), { recursive: true });
  await rm(taskFile, { force: true });
  await writeFile(taskFile, `${lane.prompt}\n${HOW_TO_END}`, { flag: 'wx' });

  await using tmux = await startTmux(lane, environmentFor(agent, lane));
  const started = await tmux.run(['omc', 'team', `1:${agent}`, '--no-decompose', '--json', ORDER]);
  const { teamName } = startedSchema.parse(trailingJson(started));
  lane.onLog(`omc has started ${agent}. To watch it: tmux -S ${tmux.socket} attach\n`);
  try {
    return await waitForEnd(tmux, teamName, lane.signal);
  } finally {
    // Neither is the last word: the slot is saved again after the lane, and all that runs under tmux ends with it.
    await lane.saveWork?.().catch(() => {});
    await tmux.run(['omc', 'team', 'shutdown', teamName, '--force'], AbortSignal.timeout(SHUTDOWN_MS)).catch(() => {});
  }
}

const environmentFor = (agent: string, { model, workplace }: LaneRequest) => ({
  // In any other locale tmux prints a tab as "_", and omc cannot read its answers.
  LC_ALL: 'C.UTF-8',
  // A command of omc's that names no socket must not reach the user's own server.
  TMUX_TMPDIR: workplace.temp,
  OMC_TEAM_WORKTREE_MODE: 'disabled',
  OMC_TEAMS_AUTO_MERGE: undefined,
  // omc does not pass this on, so its worker would look for the team elsewhere.
  OMC_STATE_DIR: undefined,
  ...(model && {
    [agent === 'claude' ? 'ANTHROPIC_MODEL' : `OMC_EXTERNAL_MODELS_DEFAULT_${agent.toUpperCase()}_MODEL`]: model,
  }),
});

async function waitForEnd(tmux: Tmux, team: string, signal: AbortSignal): Promise<LaneEnd> {
  const input = JSON.stringify({ team_name: team, task_id: '1' });
  for (let pause = 500; ; pause = Math.min(pause * 1.5, LONGEST_POLL_MS)) {
    // omc calls a worker alive for as long as its pane is, and the pane's shell outlives it.
    // Asked first, so that a worker which finishes and exits is not taken for one that died.
    const isAlive = await tmux.isBusy();
    const answer = await tmux.run(['omc', 'team', 'api', 'read-task', '--input', input, '--json']);
    const { status, result, error } = taskSchema.parse(trailingJson(answer)).data.task;
    if (status === 'completed') return { kind: 'finished', message: result ?? '' };
    if (status === 'failed' || !isAlive) {
      const what = UNFINISHED[status] ?? 'ended before its task did';
      return { kind: 'failed', detail: detailOf(`omc's worker ${what}. ${error ?? ''}`) };
    }
    await sleep(pause, undefined, { signal });
  }
}
