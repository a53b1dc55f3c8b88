import { existsSync, readdirSync } from 'node:fs';

type Place = { kind: 'slot' | 'log'; path: string };

export type Removed = Place & { bytes: number };
export type Kept = Place & { why: string };

/** Something that `clean` has looked at. */
export type Item = Removed | Kept;

export const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder).sort() : []);
