import type { Options } from '../context.ts';
import type { Report } from '../report/report.ts';

/*
 * `run --detach` starts a second `sluice run` in a session of its own, and the two talk over Node's IPC channel. The
 * options go that way too, because other users can read a process's arguments and they may hold a Redis password.
 */

/** Set in the environment of the second process. */
export const DETACHED = 'SLUICE_DETACHED';

/** The first process's one message. */
export interface Order {
  options: Options;
}

/** The second one's: the run has passed its checks, or has ended before that. */
export type Handover = { kind: 'started'; report: Report; isAwake: boolean } | { kind: 'ended'; report: Report };

export const isDetached = (): boolean => process.env[DETACHED] !== undefined && process.send !== undefined;
