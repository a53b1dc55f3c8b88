import { type CommandEntry } from '../command.ts';

export const SETTING_UP: CommandEntry[] = [];
