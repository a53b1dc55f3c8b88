import type { Redis } from 'ioredis';

/*
 * The semaphore's state is two sorted sets. `deadlines` has every ticket, scored by when it expires on Redis's clock.
 * `queue` has the tickets that still wait, in order of arrival. A ticket that is in the first and not in the second is
 * a permit. A ticket's name is "owner/number/limit".
 *
 * A call states what its sender believes about some tickets, and gets back what is true. Sending it twice therefore
 * changes nothing, and the same call acquires, renews, releases and rebuilds a wiped Redis.
 *
 * A waiter is woken through its owner's list, not by pub/sub, which ACL users lack by default. A wake-up only says
 * "ask again", so a late one is harmless.
 */
const SYNC = `
local deadlines, queue, wakePrefix, lease = KEYS[1], KEYS[2], ARGV[1], tonumber(ARGV[2])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local function held() return redis.call('ZCARD', deadlines) - redis.call('ZCARD', queue) end
local function ownerOf(ticket) return string.match(ticket, '^[^/]+') end
local function hasRoom(ticket) return held() < tonumber(string.match(ticket, '%d+$')) end
local function waits(ticket) return redis.call('ZSCORE', queue, ticket) end
local function known(ticket) return redis.call('ZSCORE', deadlines, ticket) end
local function drop(ticket)
  redis.call('ZREM', deadlines, ticket)
  redis.call('ZREM', queue, ticket)
end

local expired = {}
for _, ticket in ipairs(redis.call('ZRANGEBYSCORE', deadlines, '-inf', now)) do
  expired[ticket] = true
  drop(ticket)
end

local asked = {}
for i = 3, #ARGV, 2 do
  local intent, ticket = ARGV[i], ARGV[i + 1]
  asked[ticket] = true
  if intent == 'wait' then
    if not known(ticket) then
      local last = redis.call('ZRANGE', queue, -1, -1, 'WITHSCORES')[2] or 0
      redis.call('ZADD', queue, last + 1, ticket)
    end
    redis.call('ZADD', deadlines, now + lease, ticket)
  elseif intent == 'hold' then
    -- A permit that Redis has forgotten is put back if there is room for it.
    if waits(ticket) then drop(ticket) end
    if known(ticket) or (not expired[ticket] and hasRoom(ticket)) then
      redis.call('ZADD', deadlines, now + lease, ticket)
    end
  elseif intent == 'drop' then
    drop(ticket)
  elseif intent == 'drop-owner' then
    for _, each in ipairs(redis.call('ZRANGE', deadlines, 0, -1)) do
      if ownerOf(each) == ticket then drop(each) end
    end
  end
end

-- A promoted ticket keeps its deadline, so a dead waiter's permit passes on as soon as its place would have.
while true do
  local first = redis.call('ZRANGE', queue, 0, 0)[1]
  if not first or not hasRoom(first) then break end
  redis.call('ZREM', queue, first)
  if not asked[first] then
    local wake = wakePrefix .. ownerOf(first)
    if redis.call('EXISTS', wake) == 0 then redis.call('RPUSH', wake, 1) end
    redis.call('PEXPIREAT', wake, known(first))
  end
end

local states = {}
for i = 4, #ARGV, 2 do
  states[#states + 1] = waits(ARGV[i]) and 'waiting' or known(ARGV[i]) and 'held' or 'gone'
end
return states
`;

const COUNT = `
local time = redis.call('TIME')
local held, waiting = 0, 0
for _, ticket in ipairs(redis.call('ZRANGEBYSCORE', KEYS[1], time[1] * 1000 + math.floor(time[2] / 1000) + 1, '+inf')) do
  if redis.call('ZSCORE', KEYS[2], ticket) then waiting = waiting + 1 else held = held + 1 end
end
return {held, waiting}
`;

export type Statement = [intent: 'wait' | 'hold' | 'drop', ticket: string] | [intent: 'drop-owner', owner: string];
export type TicketState = 'waiting' | 'held' | 'gone';

type Scripted = Redis & { syncPermits(...args: (string | number)[]): Promise<TicketState[]> };

export function syncTickets(
  client: Redis,
  keyPrefix: string,
  leaseMs: number,
  statements: Statement[],
): Promise<TicketState[]> {
  if (!('syncPermits' in client)) client.defineCommand('syncPermits', { numberOfKeys: 2, lua: SYNC });
  const args = [...keys(keyPrefix), wakeKey(keyPrefix, ''), Math.ceil(leaseMs), ...statements.flat()];
  return (client as Scripted).syncPermits(...args);
}

export async function permitsInUse(client: Redis, keyPrefix: string): Promise<{ held: number; waiting: number }> {
  const [held, waiting] = (await client.eval(COUNT, 2, ...keys(keyPrefix))) as [number, number];
  return { held, waiting };
}

/** Passes on the permits and places of a process that is known to be dead, without waiting for its lease. */
export async function dropPermitsOf(client: Redis, keyPrefix: string, owner: string): Promise<void> {
  await syncTickets(client, keyPrefix, 0, [['drop-owner', owner]]);
}

export const wakeKey = (keyPrefix: string, owner: string): string => `${keyPrefix}:permits:wake:${owner}`;

const keys = (keyPrefix: string): string[] => [`${keyPrefix}:permits:deadlines`, `${keyPrefix}:permits:queue`];
