import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SILENCE_MS, dueNotices } from '../../../apps/producer/src/notify/notices.ts';

const agent = (name: string, account = 'a') => ({ name, account });
const pause = (name: string, until?: number, account = 'a') => ({ agent: name, account, until, detail: '' });
const worker = (more = {}) => ({ id: 'w', runId: 'r', agents: [agent('claude')], activities: [], ...more });
const lane = (more = {}) => ({ taskId: 't1', phase: 'implementer', running: true, since: 0, lastOutputAt: 0, ...more });

/** The events that each of a series of fleets gives rise to. */
function eventsOf(...fleets: object[]) {
  let told = new Set<string>();
  return fleets.map((fleet) => {
    const snapshot = { ledger: { run: { id: 'r' } }, fleet: { now: 0, workers: [worker()], pauses: [], ...fleet } };
    const news = dueNotices(snapshot, told);
    told = news.told;
    return news.due.map(({ event }) => event).join();
  });
}

test('a pause is told only when no worker has an agent left', () => {
  const workers = [worker({ agents: [agent('claude'), agent('codex')] }), worker({ agents: [agent('claude', 'b')] })];
  const pauses = [pause('claude', 9), pause('codex'), pause('claude', 9, 'b')];
  const fleets = [1, 2, 3].map((count) => ({ workers, pauses: pauses.slice(0, count) }));
  expect(eventsOf(...fleets)).toEqual(['', '', 'agents-paused']);
});

test('a pause is told once, even if it is extended or the workers drop out of sight, and the next is told again', () => {
  const [first, extended] = [[pause('claude', 10)], [pause('claude', 20)]];
  expect(
    eventsOf(
      { pauses: first },
      { pauses: extended },
      { pauses: extended, workers: [] },
      { pauses: extended },
      { pauses: extended, now: 20 },
      { pauses: [pause('claude', 50)], now: 21 },
    ),
  ).toEqual(['agents-paused', '', '', '', '', 'agents-paused']);
});

test('a lane that waits, or serves another run, is not silent', () => {
  const workers = [worker({ activities: [lane({ running: false })] }), worker({ runId: 'x', activities: [lane()] })];
  expect(eventsOf({ workers, now: SILENCE_MS })).toEqual(['']);
});

test('each silence of 20 minutes or more is told exactly once', () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 60 }), { maxLength: 8 }), (silences) => {
      let now = 0;
      const fleets = silences.flatMap((minutes) => {
        const workers = [worker({ activities: [lane({ lastOutputAt: now })] })];
        return Array.from({ length: minutes }, () => ({ workers, now: (now += 60_000) }));
      });
      expect(eventsOf(...fleets).filter(Boolean)).toEqual(silences.filter((one) => one >= 20).map(() => 'lane-silent'));
    }),
    { seed: 1 },
  );
});
