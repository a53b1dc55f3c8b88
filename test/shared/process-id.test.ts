import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { isProvablyDead, parseProcessId, processIdOf, thisProcess } from '#shared/process-id';

const [machine, boot, namespace, start] = thisProcess().started.split('/');
const like = (...parts) => ({ ...thisProcess(), started: parts.join('/') });

function run(program: string, ...args: string[]) {
  const child = spawn(program, args, { detached: true });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

test('a process is alive while it runs or is frozen, and dead once it has ended', async () => {
  const child = run('sleep', '600');
  const id = processIdOf(child.pid);
  expect(isProvablyDead(id)).toBe(false);
  child.kill('SIGSTOP');
  expect(isProvablyDead(id)).toBe(false);
  child.kill('SIGKILL');
  await once(child, 'exit');
  expect(isProvablyDead(id)).toBe(true);
});

test('a zombie is dead', async () => {
  const parent = run('sh', '-c', 'sleep 600 & echo $!; kill -STOP $$');
  const pid = Number(await once(parent.stdout, 'data'));
  const id = processIdOf(pid);
  parent.kill('SIGSTOP');
  process.kill(pid, 'SIGKILL');
  await expect.poll(() => isProvablyDead(id)).toBe(true);
  expect(process.kill(pid, 0)).toBe(true);
});

test('a process whose pid has been reused is dead', () => {
  expect(isProvablyDead(like(machine, boot, namespace, start))).toBe(false);
  expect(isProvablyDead(like(machine, boot, namespace, '1'))).toBe(true);
});

test.skipIf(!machine)('a process from an earlier boot of this machine is dead', () => {
  expect(isProvablyDead(like(machine, 'earlier', namespace, start))).toBe(true);
});

test('nothing is proved about another machine, even of the same name, or another pid namespace', () => {
  expect(isProvablyDead(like('other', 'other', namespace, '1'))).toBe(false);
  expect(isProvablyDead(like('', 'other', namespace, '1'))).toBe(false);
  expect(isProvablyDead(like(machine, boot, 'pid:[1]', '1'))).toBe(false);
  expect(isProvablyDead(like('nonsense'))).toBe(false);
});

test('an id survives JSON, and a half-written one or a process group is no id', () => {
  expect(parseProcessId(JSON.stringify(thisProcess()))).toEqual(thisProcess());
  expect(parseProcessId('{"host":')).toBeUndefined();
  expect(parseProcessId('{"host":"a","pid":-1,"started":""}')).toBeUndefined();
});
