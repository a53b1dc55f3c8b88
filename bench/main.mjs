// Behind `npm run bench`. Downloads happen here; the measuring is done by a child that has no network.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { installPeers } from './contestants/peers.mjs';
import { readOptions } from './harness/options.mjs';

const args = process.argv.slice(2);
const options = readOptions(args);
if (options.scenarios.some(({ racesPeers }) => racesPeers)) installPeers(options.peers);
for (const scenario of options.scenarios) scenario.download?.();

const [program, ...rest] = [...privateNetwork(), process.execPath, join(import.meta.dirname, 'measure.mjs'), ...args];
// Ctrl-C reaches the child too. Outliving it lets it clean up before the prompt returns.
process.on('SIGINT', () => {});
process.exit(spawnSync(program, rest, { stdio: 'inherit' }).status ?? 1);

/** The words that run a command with only a loopback interface, where this machine can. */
function privateNetwork() {
  const flags = process.getuid() === 0 ? '-n' : '-rn';
  const words = [flags, 'sh', '-c', 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', 'sh'];
  if (spawnSync('unshare', [...words, 'true']).status === 0) return ['unshare', ...words];
  console.warn(`\`unshare ${flags}\` or \`ip\` does not work here, so the contestants can reach the network.`);
  return [];
}
