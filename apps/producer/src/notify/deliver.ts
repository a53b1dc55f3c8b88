import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { messageOf } from '#shared/errors';
import { oneLine, tail } from '#shared/text';
import { atMost } from '#shared/waiting';
import { environmentFor } from '#worker';
import type { Report } from '../report/report.ts';
import type { Notice } from './notices.ts';

export interface Recipient {
  /** The `notify` setting. */
  notify: string;
  /** Where a command runs. */
  root: string;
  timeoutMs?: number;
}

const TIMEOUT_MS = 20_000;
const LAST_WORDS_MS = 200;

/** Resolves with what went wrong, if anything. That never holds the URL, which is as good as a password. */
export async function deliver(
  { notify, root, timeoutMs = TIMEOUT_MS }: Recipient,
  notice: Notice,
  report: Report | undefined,
): Promise<string | undefined> {
  const body = `${JSON.stringify({ ...notice, ...report })}\n`;
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    if (/^https?:\/\//i.test(notify)) await post(notify, body, signal);
    else await runCommand({ notify, root }, notice, body, signal);
    return undefined;
  } catch (error) {
    const cause = signal.aborted ? `it did not finish in ${timeoutMs / 1000} s` : oneLine(messageOf(error));
    return `notify failed for ${notice.event}: ${cause}`;
  }
}

async function post(address: string, body: string, signal: AbortSignal): Promise<void> {
  const url = new URL(address);
  const headers = new Headers({ 'content-type': 'application/json' });
  // fetch refuses a URL with a login in it.
  if (url.username || url.password) {
    const login = decodeURIComponent(`${url.username}:${url.password}`);
    headers.set('authorization', `Basic ${Buffer.from(login).toString('base64')}`);
    url.username = url.password = '';
  }
  const response = await fetch(url, { method: 'POST', headers, body, signal }).catch((error: Error) => {
    throw new Error(`${url.host} cannot be reached (${messageOf(error.cause ?? error)})`);
  });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`${url.host} answered ${response.status}`);
}

async function runCommand({ notify, root }: Recipient, notice: Notice, body: string, signal: AbortSignal) {
  const child = spawn('/bin/sh', ['-c', notify], {
    cwd: root,
    env: environmentFor('agent', { SLUICE_EVENT: notice.event, SLUICE_TEXT: notice.text }),
    stdio: ['pipe', 'ignore', 'pipe'],
    // A group of its own, so that a timeout ends all of a pipeline.
    detached: true,
  });
  let said = '';
  child.stderr.on('data', (chunk) => (said = tail(said + String(chunk), 300)));
  // It need not read the report.
  child.stdin.on('error', () => {}).end(body);
  try {
    await once(child, 'exit', { signal });
  } catch (error) {
    if (child.pid) process.kill(-child.pid, 'SIGKILL');
    throw error;
  }
  if (child.exitCode === 0) return;
  await atMost(LAST_WORDS_MS, once(child.stderr, 'close'));
  throw new Error(`the command ended with ${child.exitCode ?? child.signalCode}. ${said}`);
}
