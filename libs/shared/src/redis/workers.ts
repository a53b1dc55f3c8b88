import { z } from 'zod';
import { type AgentPause, type Presence, agentPauseSchema, presenceSchema } from '../protocol/presence.ts';
import { type Store, runLua } from './store.ts';

const json = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((text: string) => JSON.parse(text) as unknown, schema);

const pauses = z.array(json(agentPauseSchema));

const pulseSchema = z
  .tuple([z.number(), z.string(), z.string(), pauses, z.array(z.string())])
  .transform(([now, specId, open, pauses, lostTokens]) => ({ now, specId, open: open === '1', pauses, lostTokens }));

/** What a worker learns from a heartbeat. `specId` is empty between runs. */
export type Pulse = z.output<typeof pulseSchema>;

/** Renews a worker's presence and its jobs' leases. With `news`, the producer is told to look. */
export async function heartbeat(
  store: Store,
  beat: { presence: Presence; tokens: string[]; leaseMs: number; news: boolean },
): Promise<Pulse> {
  const { workers, workerLeases, leases, live, events } = store.keys;
  const lua = `local expiry = now + ARGV[3]
    local wasAway = (tonumber(redis.call('ZSCORE', KEYS[2], ARGV[1])) or 0) <= now
    redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
    redis.call('ZADD', KEYS[2], expiry, ARGV[1])
    local lost = {}
    for index = 5, #ARGV do
      if (tonumber(redis.call('ZSCORE', KEYS[3], ARGV[index])) or 0) > now then
        redis.call('ZADD', KEYS[3], expiry, ARGV[index])
      else
        table.insert(lost, ARGV[index])
      end
    end
    local live = redis.call('HMGET', KEYS[4], 'id', 'open')
    if live[1] and (wasAway or ARGV[4] == '1') then
      redis.call('XADD', KEYS[5], '*', 'event', '{"type":"workers-changed"}')
    end
    return { now, live[1] or '', live[2] or '', redis.call('HVALS', KEYS[6]), lost }`;
  const { presence, tokens, leaseMs, news } = beat;
  const keys = [workers, workerLeases, leases, live, events, store.keys.pauses];
  const args = [presence.id, JSON.stringify(presence), leaseMs, Number(news), ...tokens];
  return pulseSchema.parse(await runLua(store, lua, keys, args));
}

export async function forgetWorker({ redis, keys }: Store, id: string): Promise<void> {
  await redis.client.multi().hdel(keys.workers, id).zrem(keys.workerLeases, id).exec();
}

export interface Fleet {
  now: number;
  workers: Presence[];
  pauses: AgentPause[];
}

/** The workers whose lease is live, and the agents that are paused right now. */
export async function readFleet(store: Store): Promise<Fleet> {
  const { workers, workerLeases } = store.keys;
  const lua = `for _, id in ipairs(redis.call('ZRANGEBYSCORE', KEYS[2], '-inf', now)) do
      redis.call('HDEL', KEYS[1], id)
      redis.call('ZREM', KEYS[2], id)
    end
    return { now, redis.call('HVALS', KEYS[1]), redis.call('HVALS', KEYS[3]) }`;
  // A worker of another release may describe itself otherwise. It refuses this run in any case.
  const presences = z.array(json(presenceSchema.optional().catch(undefined)));
  const reply = await runLua(store, lua, [workers, workerLeases, store.keys.pauses]);
  const [now, present, paused] = z.tuple([z.number(), presences, pauses]).parse(reply);
  return {
    now,
    workers: present.filter((worker) => worker !== undefined),
    pauses: paused.filter(({ until }) => until === undefined || until > now),
  };
}

export async function pauseAgent(store: Store, pause: AgentPause): Promise<void> {
  const field = `${pause.agent} ${pause.account} ${pause.until === undefined ? 'out' : 'limited'}`;
  // Only the first report wakes the fleet. Every worker hits the same limit, and each would wake all the others.
  const lua = `local known = redis.call('HGET', KEYS[1], ARGV[1])
    redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
    if not known or (cjson.decode(known)['until'] or now + 1) <= now then redis.pcall('PUBLISH', ARGV[3], '') end`;
  await runLua(store, lua, [store.keys.pauses], [field, JSON.stringify(pause), store.keys.changes]);
}
