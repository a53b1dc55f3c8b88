import fc from 'fast-check';
import { expect, test } from 'vitest';
import { claimsOverlap, matchesAny, patternsOverlap } from '#shared/claims';
import { reduce } from '#shared/ledger/reduce';
import { applyChange } from '#shared/ledger/state';
import { buildGraph } from '../../../apps/producer/src/plan/graph.ts';
import { Scheduler } from '../../../apps/producer/src/schedule/scheduler.ts';
import { card, gatedWork, startRun } from '../../support/ledger.ts';

const task = (id: string, more = {}) => ({
  id,
  title: id,
  digest: id,
  state: 'open',
  dependsOn: [],
  claim: [],
  ...more,
});

function schedule(tasks) {
  const ledger = startRun();
  const graph = buildGraph(tasks);
  const scheduler = new Scheduler(graph, ledger, ({ claim }) => claim);
  const fold = (event) => {
    const change = reduce(ledger, event);
    applyChange(ledger, change);
    for (const record of change.tasks ?? []) scheduler.update(record.task.id);
  };
  const start = ({ id, claim }) => fold({ type: 'dispatched', task: card(id, claim), token: id });
  const end = (taskId: string, how: string) => {
    const attempt = { taskId, token: taskId };
    if (how !== 'land') return fold({ type: how, ...attempt, blocker: { reason: 'review', detail: '' } });
    fold({ type: 'gated', ...attempt, gated: gatedWork(taskId) });
    fold({ type: 'landing-started', token: 'landing' });
    fold({ type: 'landed', token: 'landing', landed: [{ ...attempt, commit: 'x' }], rejected: [] });
  };
  return { ledger, graph, scheduler, start, end };
}

const backlogs = fc
  .array(
    fc.record({
      needs: fc.array(fc.nat(), { maxLength: 2 }),
      claim: fc.subarray(['a/**', 'a/x', 'a/y', 'b', 'c'], { maxLength: 2 }),
      priority: fc.option(fc.nat(2), { nil: undefined }),
      state: fc.constantFrom('open', 'open', 'open', 'open', 'open', 'open', 'done', 'held'),
      isStaged: fc.boolean(),
    }),
    { minLength: 1, maxLength: 25, size: 'max' },
  )
  .map((drafts) =>
    drafts.map(({ needs, isStaged, ...rest }, index) =>
      task(`t${index}`, {
        ...rest,
        dependsOn: index > 0 ? needs.filter((need) => need % 3 === 0).map((need) => `t${need % index}`) : [],
        stage: isStaged ? { index: Math.floor(index / 9), name: '' } : undefined,
      }),
    ),
  );

test('the next task is always the best one that a full search would find', () => {
  const moves = fc.array(
    fc.tuple(fc.constantFrom('start', 'start', 'start', 'land', 'land', 'blocked', 'interrupted'), fc.nat()),
    { minLength: 60, maxLength: 90 },
  );
  fc.assert(
    fc.property(backlogs, moves, (tasks, steps) => {
      const { ledger, graph, scheduler, start, end } = schedule(tasks);
      const stateOf = (id) => ledger.tasks.get(id)?.status.state ?? 'ready';
      const isFinished = (one) => one.state === 'done' || stateOf(one.id) === 'completed';
      const waitsOn = (one, other) => one.dependsOn.includes(other.id) || other.stage?.index < one.stage?.index;
      const chain = (one) => graph.byId.get(one.id)!.chain;
      for (const [move, choice] of steps) {
        const flying = [...ledger.inFlight.values()];
        const [best] = tasks
          .filter((one) => one.state === 'open' && stateOf(one.id) === 'ready')
          .filter((one) => tasks.every((other) => !waitsOn(one, other) || isFinished(other)))
          .filter((one) => flying.every((other) => !claimsOverlap(one.claim, other.task.locks)))
          .toSorted((a, b) => (a.priority ?? 9) - (b.priority ?? 9) || chain(b) - chain(a));
        expect(scheduler.next()?.id).toBe(best?.id);
        if (move === 'start' && best) start(best);
        else if (move !== 'start' && flying.length > 0) end(flying[choice % flying.length]!.task.id, move);
      }
    }),
    { seed: 3, numRuns: 400 },
  );
});

test('order is by priority, then the longest chain of dependants, then the file', () => {
  const { scheduler, start } = schedule([
    task('first'),
    task('second'),
    task('root'),
    task('leaf', { dependsOn: ['root'] }),
    task('urgent', { priority: 1 }),
  ]);
  const order: string[] = [];
  for (let next = scheduler.next(); next; next = scheduler.next()) {
    order.push(next.id);
    start(next);
  }
  expect(order).toEqual(['urgent', 'root', 'first', 'second']);
});

test('patterns that match one path always count as overlapping', () => {
  const segment = fc.constantFrom('a', 'b', 'a.ts', 'b.md');
  const glob = fc.oneof(segment, fc.constantFrom('*', '**', '*.ts', 'a*', '{a,b}', '?', '{a/b,b}', '[ab].ts'));
  const joined = (part) => fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => parts.join('/'));
  fc.assert(
    fc.property(joined(glob), joined(glob), joined(segment), (one, other, path) => {
      if (matchesAny([one])(path) && matchesAny([other])(path)) expect(patternsOverlap(one, other)).toBe(true);
    }),
    { seed: 4, numRuns: 5000 },
  );
  expect(patternsOverlap('src/*.ts', 'src/*.md')).toBe(false);
  expect(patternsOverlap('src/api/**', 'src/web/**')).toBe(false);
});
