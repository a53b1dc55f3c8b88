#!/usr/bin/env node
// The commands of omc 5.5.0 that Sluice and a worker use, with the same arguments and answers, on a real tmux.
import { execFileSync } from 'node:child_process';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';

const TEAM = 'implement-the-task-in-omc-slui';
const [, command, ...rest] = process.argv.slice(2);
const tmux = (...args) => execFileSync('tmux', args, { encoding: 'utf8' }).trim();
const read = (name) => JSON.parse(readFileSync(`.omc/${name}.json`, 'utf8'));

function write(name, value) {
  writeFileSync(`.omc/${name}.new`, JSON.stringify(value));
  renameSync(`.omc/${name}.new`, `.omc/${name}.json`);
}

function start(agent) {
  write('task', { status: 'pending' });
  // Like omc's, the worker gets a session of its own and next to no environment.
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, OMC_TEAM_NAME: TEAM };
  const options = JSON.stringify({ env, detached: true, stdio: 'inherit' });
  const launch = [process.execPath, '-e', `child_process.spawn('${agent}', ['-p', 'Open the inbox'], ${options})`];
  write('pane', tmux('split-window', '-t', process.env.TMUX_PANE, '-c', process.cwd(), '-PF', '#{pane_id}', ...launch));
  console.log(JSON.stringify({ teamName: TEAM }));
}

function status() {
  const isAlive = tmux('list-panes', '-aF', '#{pane_id}').split('\n').includes(read('pane'));
  if (/completed|failed/.test(read('task').status)) console.log('leader_next_action=shutdown');
  else if (isAlive) console.log('leader_next_action=keep-checking-status');
  else console.log('leader_guidance=Active tasks remain, but no workers appear alive.');
}

function api(operation, { to, result, error }) {
  if (operation === 'claim-task') write('task', { status: 'in_progress' });
  if (operation === 'transition-task-status')
    write('task', { status: to, ...(to === 'failed' ? { error } : { result }) });
  console.log(JSON.stringify({ ok: true, data: { task: read('task'), claimToken: 'token' } }));
}

if (command === 'status') status();
else if (command === 'api') api(rest[0], JSON.parse(rest[2]));
// It ends nothing, so the tests show that Sluice does not depend on it.
else if (command === 'shutdown') console.log(`Team shutdown complete: ${TEAM}`);
else start(command.split(':')[1]);
