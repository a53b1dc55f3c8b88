import { spawnSync } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { z } from 'zod';
import { hasCode } from './errors.ts';
import { digestOf } from './text.ts';

/** One process, for all time. A pid is reused, so `started` adds "machine/boot/pid namespace/start time". */
export const processIdSchema = z.object({ host: z.string(), pid: z.number().int().positive(), started: z.string() });
export type ProcessId = z.infer<typeof processIdSchema>;

let self: ProcessId | undefined;
export const thisProcess = (): ProcessId => (self ??= processIdOf(process.pid));

/** Identifies a live process on this machine. */
export function processIdOf(pid: number): ProcessId {
  const { machine, boot, namespace } = here();
  return { host: hostname(), pid, started: [machine, boot, namespace, system.inspect(pid)?.start].join('/') };
}

/** True only with proof. A frozen process is alive, and one on another machine or in another container may be. */
export function isProvablyDead(id: ProcessId): boolean {
  const [machine, boot, , start] = id.started.split('/');
  if (!isVisible(id))
    return Boolean(machine && boot && here().boot) && machine === here().machine && boot !== here().boot;
  const found = system.inspect(id.pid);
  if (!found) return !pidExists(id.pid);
  return /^[ZX]/.test(found.state) || (Boolean(start) && found.start !== start);
}

/** Whether its pid means the same here: the same boot of the same machine, in the same pid namespace. */
export function isVisible(id: ProcessId): boolean {
  const [, boot, namespace] = id.started.split('/');
  return Boolean(boot) && boot === here().boot && namespace === here().namespace;
}

/** /proc can hide other users' processes; a signal of 0 cannot. */
function pidExists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return !hasCode(error, 'ESRCH');
  }
}

/** A part that the system does not tell is empty, and proves nothing. */
type Place = { machine: string; boot: string; namespace: string };
type System = { place(): Place; inspect(pid: number): { state: string; start: string } | undefined };

const linux: System = {
  place() {
    const machineId = read('/etc/machine-id');
    return {
      // Copies of one disk image can share a machine id, so the name has to agree too.
      machine: machineId && digestOf(machineId, hostname()),
      boot: read('/proc/sys/kernel/random/boot_id'),
      namespace: orEmpty(() => readlinkSync('/proc/self/ns/pid')),
    };
  },
  inspect(pid) {
    // The state and start time are fields 3 and 22 of proc_pid_stat(5). Field 2 is a name that may hold anything.
    const stat = read(`/proc/${pid}/stat`);
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] && fields[19] ? { state: fields[0], start: fields[19] } : undefined;
  },
};

const macos: System = {
  place() {
    const hardware = output('/usr/sbin/ioreg', '-rd1', '-c', 'IOPlatformExpertDevice');
    const uuid = /"IOPlatformUUID" = "(.+)"/.exec(hardware)?.[1] ?? '';
    const boot = output('/usr/sbin/sysctl', '-n', 'kern.bootsessionuuid');
    return { machine: uuid && digestOf(uuid), boot, namespace: '' };
  },
  inspect(pid) {
    const [state, ...start] = output('/bin/ps', '-o', 'state=', '-o', 'lstart=', '-p', String(pid)).split(/\s+/);
    return state ? { state, start: start.join(' ') } : undefined;
  },
};

const system = process.platform === 'darwin' ? macos : linux;

let place: Place | undefined;
const here = (): Place => (place ??= system.place());

const read = (path: string): string => orEmpty(() => readFileSync(path, 'utf8'));

const output = (program: string, ...args: string[]): string =>
  orEmpty(() => spawnSync(program, args, { encoding: 'utf8', env: { LC_ALL: 'C', TZ: 'UTC' } }).stdout);

function orEmpty(ask: () => string): string {
  try {
    return ask().trim();
  } catch {
    return '';
  }
}

/** The id that JSON text holds, unless a crash left it half written. */
export function parseProcessId(text: string): ProcessId | undefined {
  try {
    return processIdSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
