import { randomUUID } from 'node:crypto';
import { digestOf } from '#shared/text';
import type { Workplace } from './process.ts';

/**
 * Every descendant of a lane inherits the lane's mark in this variable, whatever session it moves to.
 * It holds a list, because Sluice can run inside a lane of another Sluice.
 */
export const MARKS = 'SLUICE_LANE_MARKS';

/** How the mark of every lane in this workplace begins, whichever worker started it. */
export const markPrefixOf = (workplace: Workplace): string => `${digestOf(workplace.tree)}-`;

export const newMark = (workplace: Workplace): string => `${markPrefixOf(workplace)}${randomUUID()}`;

export const withInheritedMarks = (mark: string): string => [process.env[MARKS], mark].filter(Boolean).join(',');

const LIST = new RegExp(String.raw`(?:^|[\0 ])${MARKS}=([\w,-]+)`);

/** The marks in an environment whose entries are separated by NULs or spaces. */
export const marksIn = (environment: string): string[] => LIST.exec(environment)?.[1]?.split(',') ?? [];
