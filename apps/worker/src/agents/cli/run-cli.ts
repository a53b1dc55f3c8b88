import { messageOf } from '#shared/errors';
import { OutputTail } from '#shared/output-tail';
import { type Usage, UNKNOWN_USAGE } from '#shared/protocol/usage';
import { head, oneLine, plural, tail } from '#shared/text';
import type { Conversation, LaneEnd, LaneRequest, LaneResult } from '../agent.ts';
import { LineBuffer, LONGEST_LOG_LINE } from '../line-buffer.ts';
import { parseJson } from '../trailing-json.ts';

const GRACE_MS = 3000;
const USAGE_INTERVAL_MS = 1000;
const LONGEST_EVENT = 4 * 1024 * 1024;
const LONGEST_DETAIL = 1000;

/** A CLI that reports on stdout, one JSON event to a line. */
export interface EventCli {
  name: string;
  launch(lane: LaneRequest): Promise<CliLaunch>;
  follow(lane: LaneRequest, log: (text: string) => void): Progress;
}

export interface CliLaunch {
  argv: string[];
  env?: Record<string, string | undefined>;
  state?: string[];
  frozen?: string[];
}

/** What one lane's events have said so far. */
export interface Progress {
  /** Takes any value, and ignores what it does not know. */
  hear(event: unknown): void;
  /** Shell commands started. */
  readonly commands: number;
  /** Set once the CLI has nothing more to do. */
  readonly end: LaneEnd | undefined;
  /** `conversation` is set once the CLI has opened one. */
  account(hasExited: boolean): { usage: Usage; conversation?: Conversation };
}

export async function runCli(cli: EventCli, lane: LaneRequest): Promise<LaneResult> {
  try {
    if (lane.conversation?.agent === cli.name) {
      const resumed = await runOnce(cli, lane);
      if (resumed.conversation || resumed.end.kind !== 'failed') return resumed;
      lane.onLog('The earlier conversation is gone, so this lane starts afresh.\n');
    }
    return await runOnce(cli, { ...lane, conversation: undefined });
  } catch (error) {
    return { end: { kind: 'failed', detail: `Cannot run ${cli.name}: ${messageOf(error)}` }, usage: UNKNOWN_USAGE };
  }
}

async function runOnce(cli: EventCli, lane: LaneRequest): Promise<LaneResult> {
  const { argv, env, state = [], frozen } = await cli.launch(lane);
  const progress = cli.follow(lane, (text) => text && lane.onLog(`${head(text.trimEnd(), LONGEST_LOG_LINE)}\n`));
  const isOverCap = () => lane.maxCommands > 0 && progress.commands > lane.maxCommands;
  const stop = new AbortController();
  const abort = () => stop.abort();
  const reportUsage = usageReporter(progress, lane);
  let grace: NodeJS.Timeout | undefined;

  const events = new LineBuffer(LONGEST_EVENT, (lines) => {
    for (const line of lines.split('\n')) if (line.startsWith('{')) progress.hear(parseJson(line));
    reportUsage();
    if (isOverCap()) abort();
    if (progress.end) grace ??= setTimeout(abort, GRACE_MS);
  });
  const complaints = new LineBuffer(LONGEST_LOG_LINE, lane.onLog);
  const stderr = new OutputTail(LONGEST_DETAIL);

  // Usage can grow with no event to say so.
  const ticker = setInterval(reportUsage, USAGE_INTERVAL_MS);
  lane.signal.addEventListener('abort', abort);
  if (lane.signal.aborted) abort();
  try {
    const { exitCode } = await lane.runProcess({
      argv,
      env: { ...lane.env, ...env },
      input: lane.prompt,
      signal: stop.signal,
      purpose: { kind: 'agent', state, frozen },
      onOutput(text, stream) {
        if (stream === 'stdout') return events.write(text);
        complaints.write(text);
        stderr.write(text);
      },
    });
    events.end();
    complaints.end();

    const endOfLane = (): LaneEnd => {
      if (lane.signal.aborted) return { kind: 'aborted' };
      if (isOverCap()) return overCap(cli.name, lane.maxCommands);
      const hasCrashed = exitCode !== 0 && !stop.signal.aborted;
      if (progress.end && !(hasCrashed && claimsSuccess(progress.end, lane))) return progress.end;
      return crashed(cli.name, exitCode, stderr.text);
    };
    return { end: endOfLane(), ...progress.account(true) };
  } finally {
    clearTimeout(grace);
    clearInterval(ticker);
    lane.signal.removeEventListener('abort', abort);
  }
}

function usageReporter(progress: Progress, lane: LaneRequest): () => void {
  let reported = UNKNOWN_USAGE;
  return () => {
    const { usage } = progress.account(false);
    if (!usage.tokens || (usage.tokens === reported.tokens && usage.costUsd === reported.costUsd)) return;
    reported = usage;
    lane.onUsage(usage);
  };
}

/** A CLI may well exit with an error after a review that gave no verdict. */
const claimsSuccess = (end: LaneEnd, { duty }: LaneRequest): boolean =>
  end.kind === 'finished' && (duty !== 'review' || end.verdict !== undefined);

const overCap = (name: string, cap: number): LaneEnd => ({
  kind: 'failed',
  detail: `${name} ran more than ${plural(cap, 'shell command')}. Raise max_commands_per_session, or split the task.`,
});

const crashed = (name: string, exitCode: number, stderr: string): LaneEnd => ({
  kind: 'failed',
  detail: `${name} exited with code ${exitCode} and no usable result. ${tail(oneLine(stderr), LONGEST_DETAIL)}`.trim(),
});

/** A CLI's own account of a failure, fit for a report. */
export const detailOf = (message: string): string => head(oneLine(message), LONGEST_DETAIL);
