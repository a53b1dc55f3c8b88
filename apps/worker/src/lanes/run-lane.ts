import { randomUUID } from 'node:crypto';
import type { Lane } from '#shared/protocol/events';
import type { Usage } from '#shared/protocol/usage';
import { dutyOf, roleSettings } from '#shared/roles';
import { head, oneLine, printable, tail } from '#shared/text';
import type { Conversation, LaneEnd, LaneRequest, LaneResult } from '../agents/agent.ts';
import { Budget } from '../budget.ts';
import { type Cycle, Interrupted } from '../cycle/cycle.ts';
import { underOmc } from '../omc/omc-agent.ts';
import type { Slot } from '../slots/slot.ts';
import type { Hired } from './hire.ts';

export interface LaneOrder {
  role: string;
  slot: Slot;
  round: number;
  /** Only in a team. */
  candidate?: number;
  prompt: string;
  conversation?: Conversation;
  /** Has omc run the agent. */
  omc?: boolean;
  /** Saves what is in the slot so far. Only the implementer has it. */
  saveWork?: () => Promise<void>;
}

type End = Exclude<LaneEnd, { kind: 'aborted' }> | { kind: 'timeout'; detail: string };

const MESSAGE_KEPT = 8000;
/** A plan goes into a prompt, not into the ledger, and is no use without its beginning. */
const PLAN_KEPT = 100_000;

/**
 * Runs one agent under one permit. Gives undefined if the agent was paused during the wait for that permit.
 * Throws the reason if the cycle is aborted. All text in the result is redacted.
 */
export async function runLane(
  cycle: Cycle,
  hired: Hired,
  order: LaneOrder,
): Promise<{ end: End; conversation?: Conversation } | undefined> {
  const permit = await acquirePermit(cycle, order);
  try {
    if (cycle.roster.isPaused(hired)) return undefined;
    const { timeout_seconds: seconds } = cycle.workshop.spec.settings;
    using budget = new Budget(seconds, 'timeout');
    const result = await runReported(
      cycle,
      hired,
      order,
      AbortSignal.any([cycle.signal, permit.lost, budget.signal]),
      budget,
    );
    cycle.signal.throwIfAborted();
    if (permit.lost.aborted) throw new Interrupted('Its permit lapsed.');
    const timeout: End = { kind: 'timeout', detail: `It ran out of time; timeout_seconds is ${seconds}.` };
    return { ...result, end: result.end.kind === 'aborted' ? timeout : await redactEnd(cycle, order, result.end) };
  } finally {
    // Not awaited, so that a Redis outage does not keep the work from being saved.
    void permit.release();
  }
}

async function acquirePermit(cycle: Cycle, { candidate }: LaneOrder) {
  await using _waiting = cycle.journal({ phase: 'waiting for a permit', candidate, running: false });
  return await cycle.fleet.acquirePermit(cycle.signal);
}

async function runReported(
  cycle: Cycle,
  { agent }: Hired,
  order: LaneOrder,
  signal: AbortSignal,
  budget: Budget,
): Promise<LaneResult> {
  const { job, fleet } = cycle;
  const { role, round, candidate } = order;
  const lane = {
    id: randomUUID(),
    role,
    agent: agent.name,
    worker: fleet.workerName,
    round,
    candidate,
    startedAt: fleet.now(),
  };
  await using log = cycle.journal({ phase: role, agent: agent.name, candidate, running: true });
  const onUsage = (usage: Usage) => fleet.reportLane(job, { ...lane, usage });
  const result = await (order.omc ? underOmc(agent) : agent).run({
    ...laneRequest(cycle, agent.name, order),
    signal,
    onUsage,
    onLog: (text) => log.write(text),
  });

  const { end, usage } = result;
  const kind: Lane['end'] = end.kind === 'aborted' && budget.signal.aborted ? 'timeout' : end.kind;
  const verdict =
    end.kind === 'finished' && end.verdict
      ? head(oneLine(await cycle.workshop.privacy.redact(end.verdict.verdict)), 40)
      : undefined;
  fleet.reportLane(job, { ...lane, endedAt: fleet.now(), end: kind, verdict, usage });
  return result;
}

function laneRequest(
  { job, workshop }: Cycle,
  agent: string,
  order: LaneOrder,
): Omit<LaneRequest, 'signal' | 'onLog' | 'onUsage'> {
  const { settings } = workshop.spec;
  const { role, slot, round, candidate, prompt, conversation, saveWork } = order;
  const { model, effort: baseline } = roleSettings(settings, role);
  const effort = job.efforts?.[role]?.[agent] ?? baseline;
  return {
    duty: dutyOf(role),
    prompt,
    model,
    effort,
    conversation,
    saveWork,
    maxCommands: settings.max_commands_per_session,
    budgetUsd: job.budgetUsd,
    env: {
      ...taskEnvironment(job.task),
      SLUICE_ROLE: role,
      SLUICE_ROUND: String(round),
      ...(candidate !== undefined && { SLUICE_CANDIDATE: String(candidate) }),
      ...(effort && { SLUICE_EFFORT: effort }),
    },
    workplace: slot.workplace,
    runProcess: workshop.runnerFor(slot),
    sandboxed: settings.sandbox,
  };
}

export const taskEnvironment = ({ id, title }: { id: string; title: string }) => ({
  SLUICE_TASK_ID: id.replaceAll('\0', ''),
  SLUICE_TASK_TITLE: head(title.replaceAll('\0', ''), 4000),
});

async function redactEnd(
  { workshop }: Cycle,
  { role }: LaneOrder,
  end: Exclude<LaneEnd, { kind: 'aborted' }>,
): Promise<End> {
  const kept = end.kind === 'finished' && dutyOf(role) === 'plan' ? PLAN_KEPT : MESSAGE_KEPT;
  const clean = async (text: string) => (text ? tail(printable(await workshop.privacy.redact(text)).trim(), kept) : '');
  if (end.kind !== 'finished') return { ...end, detail: await clean(end.detail) };
  const verdict = end.verdict && {
    verdict: await clean(end.verdict.verdict),
    summary: await clean(end.verdict.summary),
    findings: await Promise.all(
      end.verdict.findings.map(async ({ severity, title, body }) => ({
        severity,
        title: await clean(title),
        body: await clean(body),
      })),
    ),
  };
  return { kind: 'finished', message: await clean(end.message), verdict };
}
