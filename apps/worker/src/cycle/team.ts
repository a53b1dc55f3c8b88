import type { Blocker, CandidateResult } from '#shared/protocol/work';
import { shellWord } from '#shared/text';
import { allEnded } from '../all-ended.ts';
import { audit, shareable } from '../gate/audit.ts';
import { type GateResult, gate } from '../gate/gate.ts';
import { auditObjection } from '../gate/judge.ts';
import { usesOmc } from '../omc/requirements.ts';
import type { Candidate, Draft } from './candidate.ts';
import { Blocked, type Cycle } from './cycle.ts';
import { implement, plan } from './implement.ts';
import { gateWithRepairs } from './single.ts';
import { enter } from './starting-point.ts';

/** What became of one candidate so far. */
type Entry = { candidate: Candidate } & ({ draft: Draft } | GateResult);

/** A fault of these kinds in one candidate casts doubt on the task itself. */
const BLOCKS_ALL = new Set<Blocker['reason']>(['privacy', 'scope', 'recovery']);

/** Has each candidate's agent attempt the task in its own slot. */
export async function draftAsTeam(cycle: Cycle, candidates: Candidate[]): Promise<Entry[]> {
  const thePlan = await planForTeam(cycle, candidates);
  return allEnded(
    candidates.map((candidate) =>
      entryOf(cycle, candidate, async () => {
        await enter(cycle, candidate);
        return {
          draft: await implement(cycle, candidate, { plan: thePlan, omc: usesOmc(cycle.workshop.spec.settings) }),
        };
      }),
    ),
  );
}

async function planForTeam(cycle: Cycle, [first]: Candidate[]): Promise<string | undefined> {
  if (!first || !cycle.workshop.spec.settings.roles.planner) return undefined;
  await enter(cycle, first);
  return plan(cycle, first);
}

/** Gates a team's drafts. It promotes none of several: a person picks. */
export async function gateTeam(cycle: Cycle, drafted: Entry[]): Promise<GateResult> {
  const audited = await onDrafts(cycle, drafted, (candidate, draft) =>
    auditObjection(draft) ? gate(cycle, candidate, draft) : { draft },
  );
  const contenders = audited.filter((entry) => 'draft' in entry).length;
  const entries = blockerOfAll(audited)
    ? audited
    : await onDrafts(cycle, audited, (candidate, draft) => gateWithRepairs(cycle, candidate, draft));
  cycle.signal.throwIfAborted();

  const candidates = entries.map(describe);
  const blocked = (blocker: Blocker): GateResult => ({ blocker: { ...blocker, candidates }, repairable: false });
  const forAll = blockerOfAll(entries);
  if (forAll) return blocked(forAll);
  const passed = entries.filter((entry) => 'gated' in entry);
  if (passed[0] && contenders === 1) return passed[0];
  if (passed[0]) {
    const numbers = passed.map(({ candidate }) => candidate.number).join(', ');
    const detail = `Candidates that passed the gate: ${numbers}. Choose with: sluice pick ${shellWord(cycle.job.task.id)} N`;
    return blocked({ reason: 'needs-selection', detail, evidence: passed[0].gated.evidence });
  }
  const failures = entries.filter((entry) => 'blocker' in entry).map(named);
  const furthest = failures.find(({ work }) => work) ?? failures[0];
  return blocked(furthest ?? { reason: 'agent-error', detail: 'The team had no candidate.' });
}

async function entryOf(
  cycle: Cycle,
  candidate: Candidate,
  step: () => Promise<{ draft: Draft } | GateResult>,
): Promise<Entry> {
  try {
    return { candidate, ...(await step()) };
  } catch (error) {
    if (error instanceof Blocked)
      return { candidate, blocker: await withWork(cycle, candidate, error.blocker), repairable: false };
    throw error;
  }
}

/** What a candidate wrote before its lane failed is audited and kept like any other work. */
async function withWork({ workshop, job }: Cycle, { lastSaved }: Candidate, blocker: Blocker): Promise<Blocker> {
  if (!lastSaved || blocker.reason === 'recovery') return blocker;
  const audited = await audit(workshop, lastSaved, job.task.claim);
  const objection = auditObjection({ audit: audited, message: '', claimsDone: false });
  const { reason, detail } = objection && BLOCKS_ALL.has(objection.reason) ? objection : blocker;
  return { reason, detail, work: shareable(audited) };
}

type Next = (candidate: Candidate, draft: Draft) => { draft: Draft } | Promise<GateResult>;

const onDrafts = (cycle: Cycle, entries: Entry[], next: Next): Promise<Entry[]> =>
  allEnded(
    entries.map(async (entry) =>
      'draft' in entry ? entryOf(cycle, entry.candidate, async () => next(entry.candidate, entry.draft)) : entry,
    ),
  );

const named = ({ candidate, blocker }: { candidate: Candidate; blocker: Blocker }): Blocker => ({
  ...blocker,
  detail: `candidate ${candidate.number} (${candidate.agent}): ${blocker.detail}`,
});

const blockerOfAll = (entries: Entry[]): Blocker | undefined =>
  entries
    .filter((entry) => 'blocker' in entry)
    .map(named)
    .find(({ reason }) => BLOCKS_ALL.has(reason));

function describe(entry: Entry, _index: number, entries: Entry[]): CandidateResult {
  const who = { number: entry.candidate.number ?? 1, agent: entry.candidate.agent ?? 'none' };
  if ('draft' in entry) return { ...who, work: entry.draft.audit.work, problem: 'not gated' };
  if ('blocker' in entry) {
    const { work, evidence, reason, detail } = entry.blocker;
    return { ...who, work, evidence, problem: `${reason}: ${detail}` };
  }
  const { work, evidence } = entry.gated;
  return {
    ...who,
    work,
    evidence,
    ...(blockerOfAll(entries) ? { problem: 'blocked with its team' } : { gated: entry.gated }),
  };
}
