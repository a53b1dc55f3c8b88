import { type CommandEntry } from '../command.ts';

export const SERVING: CommandEntry[] = [];
