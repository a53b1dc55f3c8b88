import { type ChildProcess, fork } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { distFile } from '#shared/package-root';
import { environmentFor } from '#worker';
import { answer } from '../cli/output.ts';
import { answerWithReport } from '../commands/status.ts';
import type { Context, Options } from '../context.ts';
import { exitCodeOf } from '../report/report.ts';
import { DETACHED, type Handover, type Order } from './handover.ts';
import { runLogPath } from './run-log.ts';

const RELAY_MS = 100;

/** Starts the run in the background, and shows its log until the checks before the start are over. */
export async function detach(context: Context, options: Options): Promise<number> {
  mkdirSync(context.project.logs, { recursive: true, mode: 0o700 });
  const log = runLogPath(context.project, new Date());
  const child = startBackground(context, options, log);
  // Until the handover this is the user's run to interrupt. A terminal that closes only ends this process.
  let wasInterrupted = false;
  process.on('SIGINT', () => (wasInterrupted = child.kill('SIGINT')));
  process.on('SIGTERM', () => child.kill('SIGTERM'));

  const outcome = await relayUntil(log, outcomeOf(child));
  if (typeof outcome === 'number') return outcome;
  if (outcome.kind === 'ended') {
    await answerWithReport(options, context.checkout, outcome.report);
    return wasInterrupted ? 130 : exitCodeOf(outcome.report);
  }
  answer(options, { ...outcome.report, pid: child.pid, log, keeps_awake: outcome.isAwake }, () =>
    [
      `The run goes on in the background, as process ${child.pid}.`,
      outcome.isAwake
        ? 'It keeps this machine awake.'
        : 'It cannot keep this machine awake, so turn sleep off yourself.',
      '  Watch it   sluice status --watch',
      '  Stop it    sluice stop',
      `  Its log    ${log}`,
    ].join('\n'),
  );
  return 0;
}

function startBackground({ settings }: Context, options: Options, log: string): ChildProcess {
  const own = Object.entries(process.env).filter(([name]) => name.startsWith('SLUICE_'));
  const env = environmentFor('agent', { ...Object.fromEntries(own), [DETACHED]: 'true' });
  const output = openSync(log, 'a', 0o600);
  const child = fork(distFile('sluice.js'), ['run'], { env, detached: true, stdio: ['ignore', output, output, 'ipc'] });
  closeSync(output);
  const order: Order = { options: { ...options, detach: false, json: false, redisUrl: settings.redis_url } };
  child.send(order);
  return child;
}

/** The handover, or the exit code of a process that ended without one. Its log then says why. */
const outcomeOf = (child: ChildProcess) =>
  new Promise<Handover | number>((resolve, reject) => {
    child.once('message', (handover: Handover) => resolve(handover));
    child.once('close', (code, signal) => resolve(signal ? 128 + constants.signals[signal] : (code ?? 1)));
    child.on('error', reject);
  });

async function relayUntil<T>(log: string, outcome: Promise<T>): Promise<T> {
  const input = openSync(log, 'r');
  // A read of a descriptor goes on from where the last one ended.
  const relay = () => void process.stderr.write(readFileSync(input));
  const timer = setInterval(relay, RELAY_MS);
  try {
    return await outcome;
  } finally {
    clearInterval(timer);
    relay();
    closeSync(input);
  }
}
