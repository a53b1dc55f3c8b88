import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { UserError } from '#shared/errors';
import { isProvablyDead, processIdSchema, thisProcess } from '#shared/locks';
import { type Store, runLua } from '#shared/redis/store';

/** The right to write one project's ledger. */
export interface ProducerLease {
  /** The value of the lease's key. */
  holder: string;
  /** When it was taken, on Redis's clock. A producer that took it later outranks this one for good. */
  epoch: number;
  ms: number;
}

const holderSchema = z.object({ process: processIdSchema });
const LOOK_AGAIN_MS = 100;

const isDead = (holder: string) => isProvablyDead(holderSchema.parse(JSON.parse(holder)).process);

/** Takes over at once from a producer that is provably dead. From any other, it waits for the lease to run out. */
export async function takeProducerLease(store: Store, ms: number, onWait: () => void): Promise<ProducerLease> {
  const holder = JSON.stringify({ id: randomUUID(), process: thisProcess() });
  const lua = `local holder = redis.call('GET', KEYS[1])
    if holder and holder ~= ARGV[3] and holder ~= ARGV[1] then return { holder, now + redis.call('PTTL', KEYS[1]) } end
    redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
    local epoch = math.max(now, (tonumber(redis.call('HGET', KEYS[2], 'epoch')) or 0) + 1)
    redis.call('HSET', KEYS[2], 'epoch', string.format('%d', epoch))
    return { ARGV[1], epoch }`;
  let replaceable = '';
  let firstExpiry: number | undefined;
  for (;;) {
    const reply = await runLua(
      store,
      lua,
      [store.keys.producer, store.keys.ledger],
      [holder, Math.ceil(ms), replaceable],
    );
    const [current, time] = z.tuple([z.string(), z.number()]).parse(reply);
    if (current === holder) return { holder, epoch: time, ms };
    if (isDead(current)) {
      replaceable = current;
      continue;
    }
    if (firstExpiry === undefined) onWait();
    firstExpiry ??= time;
    if (time > firstExpiry + LOOK_AGAIN_MS) {
      const { pid } = holderSchema.parse(JSON.parse(current)).process;
      throw new UserError(
        `Another \`sluice run\` (process ${pid}) is running this project. See it with \`sluice status\`, or end it with \`sluice stop\`.`,
      );
    }
    await sleep(LOOK_AGAIN_MS);
  }
}

/** Each write renews the lease too, but login probes and git can keep a producer from writing for longer than that. */
export function keepRenewed(store: Store, { holder, ms }: ProducerLease): Disposable {
  const lua = `if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end`;
  const timer = setInterval(() => {
    if (store.redis.client.status !== 'ready') return;
    runLua(store, lua, [store.keys.producer], [holder, Math.ceil(ms)]).catch(() => {});
  }, ms / 3);
  return { [Symbol.dispose]: () => clearInterval(timer) };
}

export async function releaseProducerLease(store: Store, { holder }: ProducerLease): Promise<void> {
  const lua = `if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end`;
  await runLua(store, lua, [store.keys.producer], [holder]);
}

export async function isProducerLive({ redis, keys }: Store): Promise<boolean> {
  const holder = await redis.client.get(keys.producer);
  return holder !== null && !isDead(holder);
}
