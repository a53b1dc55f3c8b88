import { messageOf, UserError } from '../errors.ts';
import { oneLine } from '../text.ts';

export type ServerInfo = Record<string, string | undefined>;

const OLDEST_VERSION = '6.2';

export const parseInfo = (text: string): ServerInfo =>
  Object.fromEntries(text.split('\r\n').map((line) => line.split(':', 2)));

/** Refuses a server that Sluice cannot run on, and returns warnings about one that it can. */
export function checkServer(info: ServerInfo, label: string): string[] {
  const version = info.redis_version ?? OLDEST_VERSION;
  if (version.localeCompare(OLDEST_VERSION, 'en', { numeric: true }) < 0) {
    throw new UserError(`Redis at ${label} is version ${version}. Sluice needs ${OLDEST_VERSION} or later, or Valkey.`);
  }
  if (info.cluster_enabled === '1') {
    throw new UserError(`Redis at ${label} is a cluster. Sluice needs a single server.`);
  }
  if (info.role === 'slave') {
    throw new UserError(`Redis at ${label} is a replica. Give the URL of its primary.`);
  }
  const policy = info.maxmemory_policy ?? 'noeviction';
  if (policy === 'noeviction') return [];
  return [`Redis at ${label} evicts keys (${policy}), which can drop a run's state. Set maxmemory-policy noeviction.`];
}

export function explainFailure(error: unknown, label: string): UserError {
  if (error instanceof UserError) return error;
  // A host with several addresses fails with an AggregateError, which has no message of its own.
  const cause = oneLine(messageOf(error instanceof AggregateError ? error.errors[0] : error));
  return new UserError(explain(cause, label));
}

/** For an error in the middle of a run. One that says that Redis takes no writes is the user's to fix. */
export function explainRefusal(error: unknown, label: string): unknown {
  const cause = /\b(OOM|MISCONF|READONLY|NOPERM) .*/.exec(messageOf(error))?.[0];
  if (!cause || !(error instanceof Error) || error.name !== 'ReplyError') return error;
  const fix = 'Check its memory, disk and rights. The work is saved, and the same command resumes';
  return new UserError(`Redis at ${label} refuses to write (${cause.replace(/\.? script: .*/, '')}). ${fix}.`);
}

function explain(cause: string, label: string): string {
  if (cause.startsWith('NOAUTH')) return `Redis at ${label} needs a password. Write it as redis://:PASSWORD@host.`;
  if (/^WRONGPASS|invalid password/.test(cause)) {
    return `Redis at ${label} refused the user name or password. Check both in the URL.`;
  }
  if (cause.startsWith('NOPERM')) {
    return `Redis at ${label} denies a command that Sluice needs (${cause}). Give the user: ~sluice:* +@all -@admin`;
  }
  if (cause.startsWith('ERR DB index'))
    return `Redis at ${label} has no such database. Check the number that ends the URL.`;
  if (/certificate/i.test(cause)) {
    return `TLS to Redis at ${label} failed: ${cause}. For a private authority, set NODE_EXTRA_CA_CERTS to its certificate.`;
  }
  // Old servers quote the arguments of a command that they do not know, and those can hold the password.
  const shown = cause.replace(/, with args.*|\.$/, '');
  const scheme = label.startsWith('rediss:') ? ', with TLS (without it, use redis://)' : ' (with TLS, use rediss://)';
  return `Cannot reach Redis at ${label}: ${shown}. Check that it is running there${label.startsWith('unix:') ? '' : scheme}.`;
}
