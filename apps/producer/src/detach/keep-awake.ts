import { spawn } from 'node:child_process';
import { environmentFor } from '#worker';

const PATIENCE_MS = 3000;

/**
 * Keeps the machine from sleeping for as long as this process lives, and says whether the system allowed it.
 * Both programs hold their lock while a command runs. `cat` proves by its echo that it was started, and ends when
 * its input closes, however this process ends.
 */
export function keepAwake(): Promise<boolean> {
  const [program, flags] =
    process.platform === 'darwin'
      ? ['caffeinate', ['-i', '-s']]
      : ['systemd-inhibit', ['--what=idle:sleep', '--who=Sluice', '--why=A run is in progress']];
  const child = spawn(program, [...flags, 'cat'], {
    env: environmentFor('validation', {}),
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  child.stdin.on('error', () => {}).write('\n');
  return new Promise((resolve) => {
    const refused = () => resolve(false);
    child.stdout.once('data', () => resolve(true));
    child.on('error', refused).on('exit', refused);
    setTimeout(refused, PATIENCE_MS).unref();
  });
}
