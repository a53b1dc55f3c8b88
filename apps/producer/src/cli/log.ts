import { type Logger, pino } from 'pino';
import { z } from 'zod';
import { say } from './output.ts';

const recordSchema = z.object({ level: z.number(), msg: z.string() });

/** Sluice's own log, as lines for people. SLUICE_DEBUG=1 gives pino's JSON instead, with debug records. */
export function createLog(write: (line: string) => void = say): Logger {
  if (process.env.SLUICE_DEBUG) return pino({ level: 'debug' }, process.stderr);
  const asLine = (json: string) => {
    const { level, msg } = recordSchema.parse(JSON.parse(json));
    write(level >= 40 ? `warning: ${msg}` : msg);
  };
  return pino({ level: 'info' }, { write: asLine });
}
