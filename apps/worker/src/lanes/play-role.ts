import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentPause } from '#shared/protocol/presence';
import type { Verdict } from '#shared/protocol/verdict';
import { dutyOf, isRequired } from '#shared/roles';
import type { Conversation } from '../agents/agent.ts';
import { type Cycle, Interrupted } from '../cycle/cycle.ts';
import { type LaneOrder, runLane } from './run-lane.ts';

export interface RoleOrder extends Omit<LaneOrder, 'prompt'> {
  /** `again` is true once an earlier lane may have left work in the files. */
  prompt(again: boolean): string;
  prefer?: string;
  avoid?: string;
}

export type RoleResult = { agent: string; conversation?: Conversation } & (
  | { ok: true; message: string; verdict?: Verdict }
  | { ok: false; timedOut: boolean; detail: string }
);

const LIMIT_WAIT_SECONDS = 60;
const OUTAGE_WAIT_SECONDS = [10, 30, 60, 120, 300, 600, 600, 600, 600, 600];
const LOOK_AGAIN_MS = 250;

/** Has some agent play a role. Usage limits are waited out or handed over, and a failure is retried on another agent. */
export async function playRole(cycle: Cycle, order: RoleOrder): Promise<RoleResult> {
  const { roster, fleet } = cycle;
  const failed = new Set<string>();
  let failure: RoleResult | undefined;
  let { conversation } = order;
  let outages = 0;
  let again = false;

  for (;;) {
    const offer = roster.offer(order.role, { prefer: conversation?.agent ?? order.prefer, avoid: order.avoid }, failed);
    if (offer.kind === 'none') return failure ?? withoutAgent(cycle, order.role);
    if (offer.kind === 'wait') {
      // The wait can last hours, and an optional role decides nothing.
      if (!isRequired(cycle.workshop.spec.settings, order.role)) return failure ?? skipped(offer.pause);
      if (again) await order.saveWork?.();
      await waitOut(cycle, order, offer.pause, failed);
      continue;
    }
    const { hired } = offer;
    const agent = hired.agent.name;
    const resumed = conversation?.agent === agent ? conversation : undefined;
    const result = await runLane(cycle, hired, { ...order, prompt: order.prompt(again), conversation: resumed });
    if (!result) continue;
    const { end } = result;
    conversation = result.conversation;
    again = true;

    const pause = (detail: string, seconds?: number) =>
      fleet.pauseAgent({ agent, account: hired.account, detail, until: seconds && fleet.now() + seconds * 1000 });
    const fail = (detail: string, timedOut = false) => {
      failure = { ok: false, agent, timedOut, detail };
      failed.add(agent);
    };
    if (end.kind === 'finished') {
      if (end.verdict || dutyOf(order.role) !== 'review') return { ...end, ok: true, agent, conversation };
      fail(`It gave no verdict. Its last message: ${end.message || '(none)'}`);
    } else if (end.kind === 'limited') pause(end.detail, Math.max(1, end.retryAfterSeconds ?? LIMIT_WAIT_SECONDS));
    else if (end.kind === 'locked-out') pause(end.detail);
    else if (end.kind === 'outage' && outages < OUTAGE_WAIT_SECONDS.length)
      pause(end.detail, OUTAGE_WAIT_SECONDS[outages++]);
    else fail(end.detail, end.kind === 'timeout');
  }
}

function withoutAgent({ workshop }: Cycle, role: string): RoleResult {
  const detail = `No agent is left to be the ${role}.`;
  if (isRequired(workshop.spec.settings, role)) throw new Interrupted(detail);
  return { ok: false, agent: 'none', timedOut: false, detail };
}

const skipped = ({ agent, detail }: AgentPause): RoleResult => ({
  ok: false,
  agent,
  timedOut: false,
  detail: `Skipped, because its agent is paused: ${detail}`,
});

/** Holds no permit, and uses none of the task's time. */
async function waitOut(cycle: Cycle, order: RoleOrder, pause: AgentPause, failed: ReadonlySet<string>): Promise<void> {
  const { roster, signal } = cycle;
  const { candidate } = order;
  using _clockStopped = cycle.budget.hold();
  await using _waiting = cycle.journal({
    phase: 'waiting for a usage limit',
    agent: pause.agent,
    candidate,
    running: false,
  });
  const able = () => roster.able(order.role).filter(({ agent }) => !failed.has(agent.name));
  while (able().length > 0 && able().every((hired) => roster.isPaused(hired))) {
    await sleep(LOOK_AGAIN_MS);
    signal.throwIfAborted();
  }
}
