import { resolve } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { PEERS } from '../contestants/peers.mjs';
import { SCENARIOS } from '../scenarios/index.mjs';

export function readOptions(args) {
  const list = Object.entries(SCENARIOS).map(([name, { title }]) => `  ${name.padEnd(10)}${title}`);
  const peers = new Option('--peers <a,b>', `Some of ${Object.keys(PEERS).join(', ')}; or none`);
  const command = new Command('npm run bench --')
    .argument('[scenarios...]', 'By default, all', (name, names = []) => [...names, oneOf(SCENARIOS, name)])
    .option('--runs <n>', 'Runs of each measurement', (text) => Math.ceil(positive(text)), 3)
    .option('--scale <factor>', 'Multiplies the counts of tasks and files, and the waits', positive, 1)
    .addOption(peers.argParser(peerNames).default(Object.keys(PEERS), 'all'))
    .option('--json <file>', 'Also write every sample to this file')
    .addHelpText('after', `\nScenarios:\n${list.join('\n')}`)
    .parse(args, { from: 'user' });
  const { runs, scale, json } = command.opts();
  const names = command.args.length > 0 ? command.args : Object.keys(SCENARIOS);
  return {
    runs,
    scale,
    json: json && resolve(process.env.INIT_CWD ?? '.', json),
    peers: command.opts().peers.map((name) => PEERS[name]),
    scenarios: names.map((name) => ({ name, ...SCENARIOS[name] })),
    scaled: (count, least = 1) => Math.max(least, Math.round(count * scale)),
  };
}

const peerNames = (text) => (text === 'none' ? [] : text.split(',').map((name) => oneOf(PEERS, name)));

function oneOf(known, name) {
  if (Object.hasOwn(known, name)) return name;
  throw new InvalidArgumentError(`Choose from ${Object.keys(known).join(', ')}.`);
}

function positive(text) {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError('Expected a number above 0.');
}
