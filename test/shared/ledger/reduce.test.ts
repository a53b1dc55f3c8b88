import fc from 'fast-check';
import { expect, test } from 'vitest';
import { claimsOverlap } from '#shared/claims';
import { naturalEnding } from '#shared/ledger/guards';
import { reduce } from '#shared/ledger/reduce';
import { applyChange, emptyLedger, runSchema, taskRecordSchema } from '#shared/ledger/state';
import { card, gatedWork, startRun } from '../../support/ledger.ts';

const TASKS = [card('a', ['src/**']), card('b', ['src/b.ts']), card('c', ['docs/c']), card('d'), card('e', ['docs'])];

/** Everything that one attempt could ever post, in its natural order. */
function eventsOfAttempt(task, number: number) {
  const token = `run-${task.id}${number}`;
  const attempt = { taskId: task.id, token };
  const landing = `run-land-${token}`;
  const lane = { id: token, role: 'implementer', agent: 'x', worker: 'w', round: 0, startedAt: 0 };
  return [
    { type: 'dispatched', task, token },
    { type: 'started', ...attempt, worker: 'w' },
    { type: 'lane', ...attempt, lane: { ...lane, usage: { tokens: 4, costUsd: null } } },
    { type: 'lane', ...attempt, lane: { ...lane, end: 'finished', usage: { tokens: 10, costUsd: 1 } } },
    { type: 'gated', ...attempt, gated: gatedWork(task.id) },
    { type: 'landing-started', token: landing },
    {
      type: 'landed',
      token: landing,
      landed: [
        { ...attempt, commit: token },
        { ...attempt, commit: 'again' },
      ],
      rejected: [],
    },
    { type: 'landed', token: landing, landed: [], rejected: [{ ...attempt, reason: 'conflict', detail: '' }] },
    { type: 'blocked', ...attempt, blocker: { reason: 'review', detail: '' } },
    { type: 'lost', ...attempt, died: true },
    { type: 'interrupted', ...attempt },
    { type: 'retry', task },
  ];
}

const STOPS = [
  { type: 'stop', runId: 'run', now: true },
  { type: 'cancelled', ending: { decision: 'blocked', reason: '' } },
];
const attempts = TASKS.flatMap((task) => [1, 2].map((number) => eventsOfAttempt(task, number)));

/** Stretches of attempts in order, between single events that come early, late or twice. */
const histories = fc
  .array(
    fc.oneof(
      {
        weight: 20,
        arbitrary: fc.tuple(fc.constantFrom(...attempts), fc.nat(7)).map(([events, length]) => events.slice(0, length)),
      },
      { weight: 10, arbitrary: fc.constantFrom(...attempts).chain((events) => fc.shuffledSubarray(events)) },
      { weight: 20, arbitrary: fc.constantFrom(...attempts.flat()).map((event) => [event, event]) },
      { weight: 1, arbitrary: fc.constantFrom(...STOPS).map((event) => [event]) },
    ),
    { maxLength: 40, size: 'max' },
  )
  .map((stretches) => stretches.flat());

const limits = fc.record({ completions: fc.nat(4), attempts: fc.nat(8), blockers: fc.nat(3), serial: fc.boolean() });

function deepFreeze(value) {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return;
  Object.values(Object.freeze(value)).forEach(deepFreeze);
}

test('over shuffled, repeated and stale events, nothing completes twice or after a stop, and no claims overlap', () => {
  const seen = { completions: 0, afterStop: 0 };
  fc.assert(
    fc.property(histories, limits, (events, bounds) => {
      const ledger = startRun(bounds);
      const completed = new Map();
      for (const event of events) {
        const before = new Map(ledger.tasks);
        const wasStopped = ledger.run!.ending !== undefined;
        const change = reduce(ledger, event);
        deepFreeze(change);
        applyChange(ledger, change);
        if (wasStopped && event.type === 'landed') seen.afterStop += 1;

        for (const { task, status } of change.tasks ?? []) {
          const earlier = before.get(task.id)?.status;
          if (earlier?.state === 'completed') expect(status).toEqual(earlier);
          else if (status.state === 'completed') {
            expect(wasStopped).toBe(false);
            expect(earlier).toMatchObject({ state: 'gated', token: status.commit });
            completed.set(task.id, status.commit);
            seen.completions += 1;
          }
        }
        const flying = [...ledger.inFlight.values()];
        const overlapping = flying.filter((one) =>
          flying.some((other) => one !== other && claimsOverlap(one.task.locks, other.task.locks)),
        );
        expect(overlapping).toEqual([]);
        if (bounds.completions > 0) expect(completed.size + flying.length).toBeLessThanOrEqual(bounds.completions);
        if (bounds.serial) expect(flying.length).toBeLessThanOrEqual(1);
      }
      const records = [...ledger.tasks.values()];
      expect(ledger.run!.completed).toBe(completed.size);
      expect(ledger.run!.deferred).toBe(records.filter(({ status }) => status.state === 'deferred').length);
      expect(ledger.run!.spend.tokens).toBe(
        records.flatMap(({ lanes }) => lanes).reduce((sum, { usage }) => sum + usage.tokens!, 0),
      );
      // What is stored reads back the same.
      expect(runSchema.parse(JSON.parse(JSON.stringify(ledger.run)))).toEqual(ledger.run);
      for (const record of records) expect(taskRecordSchema.parse(JSON.parse(JSON.stringify(record)))).toEqual(record);
    }),
    { seed: 2, numRuns: 800 },
  );
  expect(seen.completions).toBeGreaterThan(50);
  expect(seen.afterStop).toBeGreaterThan(50);
});

const fold = (ledger, ...events) => events.forEach((event) => applyChange(ledger, reduce(ledger, event)));
const [dispatched, started, , , gated, landingStarted, landed, rejected, blocked, lost] = attempts[6]!;

test('an outcome with a stale token changes nothing', () => {
  const ledger = startRun();
  fold(ledger, dispatched, started, lost, attempts[7]![0]);
  for (const stale of [gated, blocked, lost, started]) expect(reduce(ledger, stale)).toEqual({});
});

test('no event but a new run changes an empty ledger', () => {
  for (const event of attempts[0]!.filter(({ type }) => type !== 'retry'))
    expect(reduce(emptyLedger(), event)).toEqual({});
});

test.each([
  ['lands', landed, undefined],
  ['fails', rejected, 'blocked'],
])('at the blocker limit, work that waits to land decides: it %s', (_, landing, decision) => {
  const ledger = startRun({ blockers: 1, repairs: 0 });
  fold(ledger, dispatched, gated, attempts[0]![0], attempts[0]![8]);
  expect(ledger.run!.ending).toBeUndefined();
  expect(reduce(ledger, attempts[4]![0])).toEqual({});
  fold(ledger, landingStarted, landing);
  expect(ledger.run!.ending?.decision).toBe(decision);
});

test('a dead worker costs no attempt and is no blocker, but its third death defers the task', () => {
  const ledger = startRun();
  fold(ledger, dispatched, started, lost, dispatched, started, lost);
  expect(ledger.run).toMatchObject({ attempts: 0, blockers: 0, deferred: 0 });
  fold(ledger, dispatched, started, lost);
  expect(ledger.tasks.get('d')!.status).toMatchObject({ state: 'deferred', reason: 'recovery' });
  expect(ledger.run!.blockers).toBe(0);
});

test('gated work survives the end of its run, and lands in the next without an attempt', () => {
  const ledger = startRun();
  fold(ledger, dispatched, gated, { type: 'run-ended', at: 1, ending: { decision: 'stopped', reason: '' } });
  fold(ledger, { type: 'run-started', ...ledger.run, id: 'next', at: 2 }, dispatched);
  expect(ledger.tasks.get('d')!.status.state).toBe('gated');
  expect(ledger.run!.attempts).toBe(0);
});

test.each([
  [{ completed: 5, deferred: 1 }, true, 'limit-reached'],
  [{ completed: 2 }, false, 'drained'],
  [{ completed: 2 }, true, undefined],
  [{ completed: 2, deferred: 1 }, false, 'partial'],
  [{ completed: 2, deferred: 13, attempts: 15 }, true, 'partial'],
  [{ deferred: 1 }, false, 'blocked'],
  [{ mode: 'stopping' }, true, 'stopped'],
])('a wave with %o and tasks ready: %s ends as %s', (counts, anyReady, decision) => {
  const ledger = startRun({ completions: 5, attempts: 15 });
  expect(naturalEnding(ledger, { ...ledger.run, ...counts }, anyReady)?.decision).toBe(decision);
});
