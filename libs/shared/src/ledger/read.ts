import { UserError } from '../errors.ts';
import type { PostedEvent } from '../protocol/events.ts';
import { parseEvent } from '../redis/events.ts';
import type { Store } from '../redis/store.ts';
import { LEDGER_FORMAT, type Ledger, applyChange, emptyLedger, runSchema, taskRecordSchema } from './state.ts';

export interface StoredLedger {
  ledger: Ledger;
  /** The id of the last stream entry that it includes. */
  position: string;
  revision: number;
  /** Events that were posted since. */
  unread: PostedEvent[];
}

export async function readLedger({ redis, keys }: Store): Promise<StoredLedger> {
  const transaction = redis.client.multi().hgetall(keys.ledger).hvals(keys.tasks).xrange(keys.events, '-', '+');
  const replies = ((await transaction.exec()) ?? []).map(([error, reply]) => {
    if (error) throw error;
    return reply;
  });
  const [header, records, entries] = replies as [Record<string, string | undefined>, string[], [string, string[]][]];
  if (header.format !== undefined && header.format !== String(LEDGER_FORMAT)) {
    const found = `The ledger in ${redis.label} has format ${header.format}, and this Sluice reads format ${LEDGER_FORMAT}`;
    throw new UserError(`${found}. Upgrade Sluice.`);
  }
  const ledger = emptyLedger();
  applyChange(ledger, {
    run: header.run ? runSchema.parse(JSON.parse(header.run)) : undefined,
    tasks: records.map((record) => taskRecordSchema.parse(JSON.parse(record))),
  });
  const position = header.position ?? '0-0';
  // The stream is trimmed up to the position, which itself stays.
  const unread = entries.filter(([id]) => id !== position).flatMap(([, fields]) => parseEvent(fields) ?? []);
  return { ledger, position, revision: Number(header.revision ?? 0), unread };
}
