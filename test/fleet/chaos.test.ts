import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { WRITE_A_FILE, documentOf, someTasks, waitFor } from '../support/project.ts';
import { startChaos } from './chaos.ts';
import { agentsOf, createFleet, idsOf } from './fleet.ts';

const TASKS = Number(process.env.CHAOS_TASKS ?? 30);
const FAULTS = Number(process.env.CHAOS_FAULTS ?? 9);
const SEED = Number(process.env.CHAOS_SEED ?? 1);
const TIMEOUT_MS = 240_000 + TASKS * 2000 + FAULTS * 10_000;
const LONGEST_CALM_MS = 2000;
const LONGEST_LEAD = 5;
/** A command fails fast if Redis is away at the moment that it starts. */
const STARTED_IN_AN_OUTAGE = /^sluice: Cannot reach Redis/;

/** Green means that each task's file stands beside that of the task it needs. */
const VALIDATE = `for file in t*.txt; do [ ! -e "$file" ] || { read need < "$file"; [ -e "$need" ]; } || exit 1; done`;

test(`${TASKS} tasks land exactly once through ${FAULTS} faults (seed ${SEED})`, { timeout: TIMEOUT_MS }, async () => {
  const numbers = fc.sample(fc.noBias(fc.nat(999_999)), { seed: SEED, numRuns: TASKS * 2 + FAULTS * 10 });
  const random = () => numbers.pop()! / 1e6;
  const tasks = someTasks(TASKS).map(({ id }, index) => {
    const need = index > 0 && random() < 0.4 ? `t${1 + Math.floor(random() * index)}` : undefined;
    return { id, title: need ? `${need}.txt` : 'tasks.yaml', depends_on: need ? [need] : [] };
  });
  // The last task keeps the run alive until every fault has struck.
  tasks.push({ id: 'last', title: 'Last', depends_on: idsOf(tasks) });
  const fleet = await createFleet({
    tasks,
    config: { validate: [VALIDATE] },
    implementer: `if [ $SLUICE_TASK_ID = last ]; then ${waitFor('calm')}; ${WRITE_A_FILE}
      else while [ -e "$SHARED/ahead" ]; do sleep 0.05; done
        printf '%s\\n%s\\n' "$SLUICE_TASK_TITLE" $$ > $SLUICE_TASK_ID.txt; fi`,
  });
  const { project, client, keys } = fleet;
  const chaos = await startChaos(fleet, random);
  onTestFinished(chaos[Symbol.dispose]);
  const said = () => chaos.everyProducer.map((producer) => producer.said()).join('');
  const announced = () => [...said().matchAll(/(\w+): landed as (\w+)/g)].map(([, id, commit]) => ({ id, commit }));
  const isLanding = async () => {
    const run = await fleet.storedRun();
    return run.base === 'green' && run.landing?.worker !== undefined;
  };

  await expect.poll(announced).not.toEqual([]);
  const began = performance.now();
  const tally = { faults: {} as Record<string, number>, duringALanding: 0, withTasksLeft: 0 };
  const ahead = join(project.shared, 'ahead');
  let deck: string[] = [];
  for (let struck = 0; struck < FAULTS; struck++) {
    // Faults and work keep pace with each other, and every other fault waits for a landing.
    const lead = project.landed().length - (struck / FAULTS) * (TASKS - 3 * LONGEST_LEAD);
    const due = announced().length - lead;
    if (lead > LONGEST_LEAD) project.signal('ahead');
    else rmSync(ahead, { force: true });
    await sleep(random() * 300);
    const calmUntil = performance.now() + LONGEST_CALM_MS;
    const isDue = async () => announced().length >= due && (struck % 2 || lead > LONGEST_LEAD || (await isLanding()));
    while (performance.now() < calmUntil && !(await isDue())) await sleep(20);
    if (deck.length === 0) deck = Object.keys(chaos.faults);
    const [fault] = deck.splice(Math.floor(random() * deck.length), 1);
    tally.faults[fault] = (tally.faults[fault] ?? 0) + 1;
    tally.withTasksLeft += Number(project.landed().length < TASKS);
    tally.duringALanding += Number(await isLanding());
    if (fault.startsWith('replace')) rmSync(ahead, { force: true });
    await chaos.faults[fault]();
  }
  rmSync(ahead, { force: true });
  await chaos.thawed();
  project.signal('calm');
  await expect.poll(chaos.hasEnded, { timeout: TIMEOUT_MS }).toBe(true);
  if (process.env.CHAOS_FAULTS) console.log({ ...tally, seconds: Math.round((performance.now() - began) / 1000) });

  expect(project.landed().toSorted()).toEqual(idsOf(tasks));
  const history = project.git('rev-list', 'sluice/main');
  expect(announced().filter(({ commit }) => !history.includes(commit))).toEqual([]);
  project.git('switch', '--quiet', '--detach', 'sluice/main');
  project.git('-c', `alias.validate=!${VALIDATE}`, 'validate');
  expect(project.git('ls-files', '*.txt').split('\n')).toHaveLength(tasks.length);

  // A producer may give way to another, or defer a task whose worker died three times. Nothing else may end it.
  for (const end of await Promise.all(chaos.everyProducer)) {
    if (end.signal === 'SIGKILL' || STARTED_IN_AN_OUTAGE.test(end.stderr)) continue;
    if (end.exitCode === 2) expect(end.stderr).toContain('sluice: Another `sluice run`');
    else {
      const report = documentOf(end);
      expect(report.reason).toMatch(/^no task is ready$|^\d+ tasks? deferred$/);
      for (const task of report.tasks) if (task.state === 'deferred') expect(task.detail).toContain('died 3 times');
    }
  }
  await expect.poll(fleet.permits).toEqual({ held: 0, waiting: 0 });
  expect(await client.exists(keys.leases, keys.producer, keys.live)).toBe(0);
  expect(await client.keys(keys.bundle('*_*'))).toEqual([]);
  await expect.poll(() => agentsOf(project)).toEqual([]);
  const crashed = chaos.everyWorker.filter(({ exitCode }) => exitCode !== null).map((worker) => worker.said());
  expect(crashed.filter((said) => !STARTED_IN_AN_OUTAGE.test(said))).toEqual([]);
});
