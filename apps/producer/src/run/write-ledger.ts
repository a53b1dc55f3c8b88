import { z } from 'zod';
import { UserError } from '#shared/errors';
import { LEDGER_FORMAT } from '#shared/ledger/state';
import { LIVE_PROJECTS } from '#shared/redis/keys';
import { type Store, runLua } from '#shared/redis/store';
import type { ProducerLease } from './producer-lease.ts';

/** One atomic write. Values are JSON already, so that Lua never re-encodes them. */
export interface LedgerWrite {
  /** The revision that it builds on. Without one, it replaces whatever is stored. */
  revision: number | undefined;
  nextRevision: number;
  position: string;
  run: string;
  records: [id: string, json: string][];
  /** Job leases to open, with their scores, and to revoke. */
  opened: [score: number, token: string][];
  closed: string[];
  outline?: string;
  /** A spec to publish, "closed" to cancel on every machine, or "ended". */
  live?: { id: string; spec: string } | 'closed' | 'ended';
}

export class Superseded extends UserError {
  constructor() {
    super('Another `sluice run` took this run over while this one was cut off. See it with `sluice status`.');
  }
}

const LUA = `local producer, ledger, tasks, leases, events, live, outline, projects = unpack(KEYS)
local holder = redis.call('GET', producer)
local stored = redis.call('HMGET', ledger, 'epoch', 'revision')
if (holder and holder ~= ARGV[1]) or (tonumber(stored[1]) or 0) > tonumber(ARGV[2]) then return { 'superseded', now, 0, 0 } end
redis.call('SET', producer, ARGV[1], 'PX', ARGV[3])
local function reply(status)
  return { status, now, holder and 0 or 1, redis.call('HGET', live, 'open') == '1' and 1 or 0 }
end

local write = cjson.decode(ARGV[4])
local revision = tonumber(stored[2]) or 0
if write.revision then
  -- A command is sent again after a reconnection.
  if revision == write.nextRevision then return reply('written') end
  if revision ~= write.revision then return reply('diverged') end
else
  redis.call('DEL', tasks)
  -- A new stream must go on from the position, also on a server whose clock is behind.
  redis.pcall('XADD', events, write.position, 'event', '')
end

redis.call('HSET', ledger, 'format', ${LEDGER_FORMAT}, 'epoch', ARGV[2], 'revision', write.nextRevision, 'position', write.position, 'run', write.run)
for index = 7, #ARGV, 2 do redis.call('HSET', tasks, ARGV[index], ARGV[index + 1]) end
for _, lease in ipairs(write.opened) do redis.call('ZADD', leases, 'NX', lease[1], lease[2]) end
for _, token in ipairs(write.closed) do
  redis.call('ZREM', leases, token)
  redis.call('DEL', write.bundles .. token)
end
if ARGV[6] ~= '' then redis.call('SET', outline, ARGV[6]) end
if write.live == 'ended' then
  redis.call('DEL', live, leases)
  redis.call('SREM', projects, write.project)
elseif write.live == 'closed' then
  redis.call('HSET', live, 'open', 0)
elseif write.live then
  redis.call('HSET', live, 'id', write.live.id, 'spec', write.live.spec, 'open', 1)
  redis.call('SADD', projects, write.project)
end
if write.live or write.wake then redis.pcall('PUBLISH', ARGV[5], '') end
redis.call('XTRIM', events, 'MINID', write.position)
return reply('written')`;

const replySchema = z.tuple([z.enum(['written', 'diverged', 'superseded']), z.number(), z.number(), z.number()]);

export interface WriteResult {
  /** Redis does not hold the revision that this write builds on: it was wiped, or restarted from an older file. */
  diverged: boolean;
  now: number;
  /** The lease had run out, and was taken again. */
  lapsed: boolean;
  /** False once someone has cancelled the run. */
  open: boolean;
}

/** Renews the lease and writes, fenced by it. With `revision` equal to `nextRevision`, it only renews. */
export async function writeLedger(
  store: Store,
  lease: ProducerLease,
  write: LedgerWrite & { wake: boolean },
): Promise<WriteResult> {
  const { producer, ledger, tasks, leases, events, live, changes } = store.keys;
  const { records, outline, ...small } = write;
  const args = [
    lease.holder,
    lease.epoch,
    Math.ceil(lease.ms),
    JSON.stringify({ ...small, project: store.keys.project, bundles: store.keys.bundle('') }),
    changes,
    outline ?? '',
    ...records.flat(),
  ];
  const keys = [producer, ledger, tasks, leases, events, live, store.keys.outline, LIVE_PROJECTS];
  const reply = await runLua(store, LUA, keys, args);
  const [status, now, lapsed, open] = replySchema.parse(reply);
  if (status === 'superseded') throw new Superseded();
  return { diverged: status === 'diverged', now, lapsed: lapsed === 1, open: open === 1 };
}
