import type { RedisHandle } from './connect.ts';
import type { Keys } from './keys.ts';

/** One project's place in one Redis. */
export interface Store {
  redis: RedisHandle;
  keys: Keys;
}

const NOW = `local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
`;

/** Runs Lua in which `now` is Redis's clock in milliseconds. The text is short, so it is sent each time. */
export const runLua = (
  { redis }: Store,
  lua: string,
  keys: string[],
  args: (string | number | Buffer)[] = [],
): Promise<unknown> => redis.client.call('eval', [NOW + lua, keys.length, ...keys, ...args]);
