// Plays the worker's part for one probe or lane, in a process that has the test's environment and network.
import { once } from 'node:events';
import { createAgent } from '../../../apps/worker/src/agents/create-agent.ts';
import { Supervisor } from '../../../apps/worker/src/process/supervisor.ts';
import { createSandbox } from '../../../apps/worker/src/sandbox/sandbox.ts';

const [{ name, settings, checkout, home, lane }] = await once(process, 'message');
const agent = createAgent(name, settings, checkout);
const answer = lane ? await runLane() : await agent.probe();
process.send({ answer, peakMemoryMb: process.resourceUsage().maxRSS / 1024 }, () => process.exit());

async function runLane() {
  const stop = new AbortController();
  process.on('message', () => stop.abort());
  const supervisor = new Supervisor();
  const sandbox = lane.sandboxed ? await createSandbox({ home, checkout, settings, programs: [] }) : undefined;
  const result = await agent.run({
    ...lane,
    runProcess: supervisor.runnerFor(lane.workplace, sandbox),
    signal: stop.signal,
    onLog: (log) => process.send({ log }),
    onUsage: (usage) => process.send({ usage }),
  });
  await supervisor.close();
  return result;
}
