// A worker for the watchdog's tests. Each line on stdin is a shell script to run as a lane.
import { createInterface } from 'node:readline';
import { Supervisor } from '../../../apps/worker/src/process/supervisor.ts';

const [workplace, leaseMs] = process.argv.slice(2).map((argument) => JSON.parse(argument));
const supervisor = new Supervisor();
const run = supervisor.runnerFor(workplace, undefined);
if (leaseMs) setInterval(() => supervisor.keepAliveFor(leaseMs), 20);

createInterface({ input: process.stdin }).on('line', (script) => {
  if (leaseMs) supervisor.keepAliveFor(leaseMs);
  const { signal } = new AbortController();
  void run({
    argv: ['sh', '-c', script],
    signal,
    purpose: { kind: 'validation' },
    onOutput: (text) => process.stdout.write(text),
  });
});
