import type { LaneEnd } from '../agent.ts';
import { detailOf } from '../cli/run-cli.ts';

// codex gives no error codes, only text. Each pattern is held to the start, since a server's own words can follow.
const LIMITED =
  /^(You.ve hit your usage limit|exceeded retry limit, last status: 429|unexpected status 429|(stream disconnected before completion: )?rate limit)/i;
const LOCKED_OUT =
  /^(unexpected status 40[123]|Quota exceeded|Your access token could not be refreshed|Your workspace is out of credits|You hit your spend cap|To use Codex with your ChatGPT plan|Missing environment variable)/i;
const OUTAGE =
  /^((unexpected status|exceeded retry limit, last status:) (5\d\d|408)|We.re currently experiencing high demand|Selected model is at capacity|stream disconnected|Connection failed|Error while reading the server response|request timed out)/i;

const RESET = /try again at (?:(?<day>\w{3} \d+)\w\w, (?<year>\d{4}) )?(?<time>\d+:\d\d [AP]M)/i;

/** Sorts the message of a turn that failed. */
export function codexFailure(message: string, now = new Date()): LaneEnd {
  const detail = detailOf(message);
  if (LIMITED.test(detail)) return { kind: 'limited', detail, retryAfterSeconds: secondsUntilReset(detail, now) };
  if (LOCKED_OUT.test(detail)) return { kind: 'locked-out', detail };
  return { kind: OUTAGE.test(detail) ? 'outage' : 'failed', detail };
}

/** The time is local, has a date unless it is today, and has lost its seconds. */
function secondsUntilReset(message: string, now: Date): number | undefined {
  const reset = RESET.exec(message)?.groups;
  if (!reset) return undefined;
  const date = reset.day ? `${reset.day} ${reset.year}` : now.toDateString();
  const seconds = Math.ceil((Date.parse(`${date} ${reset.time}`) - now.getTime()) / 1000) + 60;
  return seconds > 0 ? seconds : undefined;
}
