import { type PostedEvent, postedEventSchema } from '../protocol/events.ts';
import { type Store, runLua } from './store.ts';

export async function postEvent({ redis, keys }: Store, event: PostedEvent): Promise<void> {
  await redis.client.xadd(keys.events, '*', 'event', JSON.stringify(event));
}

/** Cancels at once on every machine, also if the producer is gone. */
export async function postCancel(store: Store, runId: string): Promise<void> {
  const { live, events, ledger, changes } = store.keys;
  // That run may have ended since the caller looked, and the next one must not be closed in its place.
  const lua = `local run = cjson.decode(redis.call('HGET', KEYS[3], 'run') or '{}')
    if run.id ~= ARGV[3] or run.endedAt then return end
    redis.call('HSET', KEYS[1], 'open', 0)
    redis.call('XADD', KEYS[2], '*', 'event', ARGV[1])
    redis.pcall('PUBLISH', ARGV[2], '')`;
  await runLua(
    store,
    lua,
    [live, events, ledger],
    [JSON.stringify({ type: 'stop', runId, now: true }), changes, runId],
  );
}

/** Reads a stream entry's fields. What this release cannot read is dropped, and a lease's expiry covers for it. */
export function parseEvent(fields: readonly string[]): PostedEvent | undefined {
  try {
    return postedEventSchema.parse(JSON.parse(fields[1] ?? ''));
  } catch {
    return undefined;
  }
}
