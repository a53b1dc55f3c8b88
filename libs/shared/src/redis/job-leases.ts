/**
 * Each open job has a score in one sorted set. The ledger adds it as OFFERED and removes it when the job is settled
 * or revoked. In between, a worker turns it into an expiry time, renews that, and spends it by posting the outcome.
 * So a job starts at most once, and only a worker whose lease never lapsed is heard.
 */
import { z } from 'zod';
import type { Outcome, PostedEvent } from '../protocol/events.ts';
import { type Store, runLua } from './store.ts';

export const OFFERED = 0;
export const SPENT = 1;

/** `outdated` means that the run has been resumed with other settings than the spec that this worker has read. */
export async function takeJob(
  store: Store,
  started: Extract<PostedEvent, { type: 'started' }>,
  { specId, leaseMs }: { specId: string; leaseMs: number },
): Promise<'taken' | 'gone' | 'outdated'> {
  const { leases, events, live } = store.keys;
  const lua = `if tonumber(redis.call('ZSCORE', KEYS[1], ARGV[1])) ~= ${OFFERED} then return 'gone' end
    if redis.call('HGET', KEYS[3], 'open') ~= '1' then return 'gone' end
    if redis.call('HGET', KEYS[3], 'id') ~= ARGV[4] then return 'outdated' end
    redis.call('ZADD', KEYS[1], now + ARGV[2], ARGV[1])
    redis.call('XADD', KEYS[2], '*', 'event', ARGV[3])
    return 'taken'`;
  const args = [started.token, leaseMs, JSON.stringify(started), specId];
  return z.enum(['taken', 'gone', 'outdated']).parse(await runLua(store, lua, [leases, events, live], args));
}

/** Posts the outcome, with its commits if they have to travel. False if the lease had lapsed. */
export async function finishJob(store: Store, outcome: Outcome, bundle: Buffer | undefined): Promise<boolean> {
  const { leases, events } = store.keys;
  const lua = `if (tonumber(redis.call('ZSCORE', KEYS[1], ARGV[1])) or 0) <= now then return 0 end
    redis.call('ZADD', KEYS[1], ${SPENT}, ARGV[1])
    if ARGV[3] == '' then
      redis.call('XADD', KEYS[2], '*', 'event', ARGV[2])
    else
      redis.call('SET', KEYS[3], ARGV[3])
      redis.call('XADD', KEYS[2], '*', 'event', ARGV[2], 'bundle', KEYS[3])
    end
    return 1`;
  const keys = [leases, events, store.keys.bundle(outcome.token)];
  return (await runLua(store, lua, keys, [outcome.token, JSON.stringify(outcome), bundle ?? ''])) === 1;
}

/** The tokens that are on offer, and those that a worker holds. */
export async function readLeases(store: Store): Promise<{ offered: Set<string>; held: Set<string> }> {
  const lua = `return {
    redis.call('ZRANGEBYSCORE', KEYS[1], ${OFFERED}, ${OFFERED}),
    redis.call('ZRANGEBYSCORE', KEYS[1], now + 1, '+inf'),
  }`;
  const tokens = z.array(z.string()).transform((list) => new Set(list));
  const [offered, held] = z.tuple([tokens, tokens]).parse(await runLua(store, lua, [store.keys.leases]));
  return { offered, held };
}
