// The commands of omc 5.5.0 that Sluice and a worker use, with the same arguments and answers, on a real tmux.
import { execFileSync, spawn } from 'node:child_process';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const TEAM = 'implement-the-task-in-omc-slui';
const [, command, ...rest] = process.argv.slice(2);
const tmux = (...args) => execFileSync('tmux', args, { encoding: 'utf8' }).trim();
const readTask = () => JSON.parse(readFileSync('.omc/task.json', 'utf8'));

function writeTask(task) {
  writeFileSync('.omc/task.new', JSON.stringify(task));
  renameSync('.omc/task.new', '.omc/task.json');
}

/** Types the launch into a new pane's shell, and waits until the worker has claimed its task. */
async function start(agent) {
  writeTask({ status: 'pending' });
  const pane = tmux('split-window', '-t', process.env.TMUX_PANE, '-c', process.cwd(), '-PF', '#{pane_id}', 'sh');
  tmux('send-keys', '-t', pane, `omc team launch ${agent}`, 'Enter');
  while (readTask().status === 'pending') await sleep(20);
  console.log(JSON.stringify({ teamName: TEAM }));
}

/** The worker gets a session of its own, and next to no environment. */
function launch(agent) {
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, OMC_TEAM_NAME: TEAM };
  spawn(agent, ['-p', 'Open the inbox'], { env, detached: true, stdio: 'inherit' });
}

function api(operation, { to, result, error }) {
  if (operation === 'claim-task') writeTask({ status: 'in_progress' });
  if (operation === 'transition-task-status') writeTask({ status: to, ...(to === 'failed' ? { error } : { result }) });
  console.log(JSON.stringify({ ok: true, data: { task: readTask(), claimToken: 'token' } }));
}

if (command === 'api') api(rest[0], JSON.parse(rest[2]));
else if (command === 'launch') launch(rest[0]);
// It ends nothing, so the tests show that Sluice does not depend on it.
else if (command === 'shutdown') console.log(`Team shutdown complete: ${TEAM}`);
else await start(command.split(':')[1]);
