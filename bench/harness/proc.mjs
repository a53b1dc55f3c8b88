// Memory and processor time of running programs, from Linux's /proc.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const TICKS_PER_SECOND = 100;

/** A scenario's `measure` that is skipped where there is no /proc. */
export const withProc = (measure) =>
  existsSync('/proc/self/status') ? measure : async () => [{ label: 'All', skipped: 'this needs Linux' }];

export const memoryOf = (pid) => megabytes(pid, 'VmRSS');

/** The kernel keeps the high-water mark, so only growth in the last moment of the process can be missed. */
export async function watchMemory(program) {
  let peak = 0;
  for (; program.isRunning(); await sleep(50)) peak = Math.max(peak, megabytes(program.pid, 'VmHWM'));
  return { peak };
}

/** With that of the children that it has waited for. */
export function processorSeconds(pid) {
  const ticks = statFields(pid).slice(11, 15);
  return ticks.reduce((total, field) => total + Number(field), 0) / TICKS_PER_SECOND;
}

/** A process and all its descendants. */
export function familyOf(pid) {
  const all = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  const parents = all.map((name) => [Number(name), Number(statFields(name)[1])]);
  const family = new Set([pid]);
  for (const member of family) for (const [child, parent] of parents) if (parent === member) family.add(child);
  return [...family];
}

const megabytes = (pid, field) => Number(new RegExp(`${field}:\\s*(\\d+)`).exec(read(pid, 'status'))?.[1] ?? 0) / 1024;

/** The fields after the program's name, which may hold spaces. */
const statFields = (pid) => read(pid, 'stat').split(') ').at(-1).split(' ');

function read(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    // The process has ended.
    return '';
  }
}
