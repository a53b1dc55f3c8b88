import type { Options } from '../context.ts';
import type { SettingName } from '../settings/shape.ts';

/** Resolves with the exit code. */
export type Perform = (options: Options, args: string[]) => Promise<number>;

export interface CommandEntry {
  usage: string;
  summary: string;
  /** Descriptions by flags. A value written as `<name...>` can be given more than once. */
  options: Record<string, string>;
  /** The settings that it takes as flags; all of them if this is left out. */
  settings?: SettingName[];
  example: string;
  /** Each command loads only what it needs. */
  load: () => Promise<Perform>;
}

export const JSON_FLAG = { '--json': 'Print one JSON document' };
export const PLACE: SettingName[] = ['redis_url', 'project', 'home'];
export const BACKLOG: SettingName[] = [...PLACE, 'tasks', 'tasks_tag'];
