import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { LaneRequest } from './agent.ts';

/** Lanes share the folder, and an earlier one may have left a link under any name that it could guess. */
export async function writeLaneFile(lane: LaneRequest, name: string, content: string): Promise<string> {
  const file = join(lane.workplace.temp, `${randomUUID()}-${name}`);
  await writeFile(file, content, { flag: 'wx' });
  return file;
}
