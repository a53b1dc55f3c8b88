import { randomBytes } from 'node:crypto';

/** Sorts by time, so that earlier runs list in order. */
export const newRunId = (now: number): string =>
  `${new Date(now).toISOString().slice(0, 19).replace(/[-:]/g, '')}_${randomBytes(2).toString('hex')}`;

export const newToken = (runId: string): string => `${runId}-${randomBytes(8).toString('hex')}`;
