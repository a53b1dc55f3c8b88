import { setTimeout as sleep } from 'node:timers/promises';
import { startProxy } from '../support/tcp-proxy.ts';
import { LEASE_SECONDS, type Sluice, type createFleet } from './fleet.ts';

const LEASE_MS = LEASE_SECONDS * 1000;

/** A producer with a worker of its own and two remote workers, all behind a proxy, and the ways to hurt them. */
export async function startChaos(fleet: Awaited<ReturnType<typeof createFleet>>, random: () => number) {
  const { project, redis } = fleet;
  const proxy = await startProxy(redis.url);
  project.env.SLUICE_REDIS_URL = proxy.url;
  const machines = ['a', 'b'].map((name) => fleet.machine(name));
  const workers: Sluice[] = [];
  const everyWorker: Sluice[] = [];
  const everyProducer: Sluice[] = [];
  const producers = new Set<Sluice>();
  const thaws: Promise<void>[] = [];
  let isOver = false;

  /** The same command again, whenever no producer is left. */
  function startProducer(): Sluice {
    const producer = project.start(['run', '--json', '-x', '2']);
    everyProducer.push(producer);
    producers.add(producer);
    void producer.then(({ exitCode }) => {
      producers.delete(producer);
      isOver ||= exitCode === 0;
      if (!isOver && producers.size === 0) void startProducer();
    });
    return producer;
  }

  /** Started again when it ends, as by a service manager. */
  function startWorker(index: number) {
    const worker = machines[index].start(['worker', '-x', '3']);
    everyWorker.push((workers[index] = worker));
    void worker.then(() => isOver || startWorker(index));
  }

  function freeze(victim: Sluice, ms: number) {
    victim.kill('SIGSTOP');
    thaws.push(sleep(ms).then(() => void victim.kill('SIGCONT')));
  }

  /** The one that is landing, if one is. */
  async function chooseWorker() {
    const fallback = Math.floor(random() * workers.length);
    const presence = await fleet.client.hget(fleet.keys.workers, (await fleet.storedRun()).landing?.worker ?? '');
    const landing = workers.findIndex(({ pid }) => pid === JSON.parse(presence ?? '{}').process?.pid);
    return landing === -1 ? fallback : landing;
  }

  const faults: Record<string, () => unknown> = {
    'kill a worker': async () => workers[await chooseWorker()].kill('SIGKILL'),
    'freeze a worker': async () => freeze(workers[await chooseWorker()], random() * 2 * LEASE_MS),
    'kill the producer': () => producers.forEach((producer) => producer.kill('SIGKILL')),
    'freeze the producer'() {
      const ms = random() * 1.3 * LEASE_MS;
      for (const producer of producers) freeze(producer, ms);
    },
    /** The old one wakes when the new one has moved the branch, so that all it knows is stale. */
    async 'replace a frozen producer'() {
      const frozen = [...producers];
      for (const producer of frozen) producer.kill('SIGSTOP');
      const heir = startProducer();
      const until = performance.now() + 4 * LEASE_MS;
      while (performance.now() < until && producers.has(heir) && !heir.said().includes('landed as')) await sleep(20);
      for (const producer of frozen) producer.kill('SIGCONT');
      await Promise.race([Promise.all(frozen), sleep(LEASE_MS)]);
    },
    'kill Redis': () => redis.restart(),
    'kill and wipe Redis': () => redis.restart({ wipe: true }),
    'cut every connection': () => proxy.cut(),
    async 'lose answers, then cut'() {
      proxy.loseAnswers();
      await sleep(random() * 500);
      proxy.cut();
    },
  };

  void startProducer();
  for (const index of machines.keys()) startWorker(index);
  return {
    faults,
    everyWorker,
    everyProducer,
    thawed: () => Promise.all(thaws),
    hasEnded: () => isOver && producers.size === 0,
    /** Starts no more processes. */
    [Symbol.dispose]: () => void (isOver = true),
  };
}
