import { UserError } from '../errors.ts';
import type { RedisHandle } from './connect.ts';

/** Whoever can write to the Redis can run code on its workers, and a sandboxed lane can reach the network. */
export function refuseOpenRedis(redis: RedisHandle, settings: { sandbox: boolean }): void {
  if (!settings.sandbox || redis.embedded || redis.hasPassword) return;
  const cause = `${redis.label} has no password, so an agent could use it to run code outside the sandbox`;
  throw new UserError(`${cause}. Give it one (requirepass), or set sandbox: false.`);
}
