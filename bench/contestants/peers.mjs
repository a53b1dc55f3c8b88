import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inArena } from '../harness/arena.mjs';
import { CACHE, writeFiles } from '../harness/folders.mjs';
import { doTheTask } from '../harness/tasks.mjs';
import { ralphTui } from './ralph-tui.mjs';
import { ralphy } from './ralphy.mjs';
import { sandcastle } from './sandcastle.mjs';

const FOLDER = join(CACHE, 'peers');
const MODULES = join(FOLDER, 'node_modules');

export const PEERS = Object.fromEntries(
  [ralphy, sandcastle, ralphTui].map((peer) => [
    peer.name,
    { ...peer, isPeer: true, run: (work) => inArena((arena) => runPeer(peer, arena, work)) },
  ]),
);

async function runPeer(peer, arena, work) {
  arena.script('claude', claudeScript(peer, arena, work));
  arena.checkOut(work, peer.files(work));
  const { seconds } = await arena.start(peer.command(MODULES, work)).succeeded();
  arena.checkResults(work.tasks, peer.refs?.(work) ?? ['main']);
  return { seconds, installs: arena.lines('installs').length };
}

const ANSWER = 'Done. <promise>COMPLETE</promise>';
const USAGE = { input_tokens: 1, output_tokens: 1 };
const RESULT = { type: 'result', subtype: 'success', is_error: false, result: ANSWER, usage: USAGE };

/** Stands in for claude. Each task has a fresh worktree, so this is also where the work's setup runs. */
function claudeScript({ promptIn, beforeTitle = '', agentCommits }, arena, work) {
  const findTitle = `sed -n 's/.*${beforeTitle}\\(JOB t[0-9]* [^ ]* [0-9.]*\\).*/\\1/p'`;
  return `[ "$1" = --version ] && echo '2.1.0 (Claude Code)' && exit
set -- $(${promptIn === 'arguments' ? `printf '%s\\n' "$*" | ` : ''}${findTitle})
${doTheTask(arena.shared, [work.setup?.(arena), work.inAgent].filter(Boolean).join('\n'))}
${agentCommits ? 'git add "$3" && git commit --quiet --message "$2" || exit 1' : ''}
echo '${JSON.stringify(RESULT)}'`;
}

export function installPeers(peers) {
  const missing = peers
    .flatMap(({ packages }) => Object.entries(packages))
    .filter(([name, version]) => installedVersion(name) !== version)
    .map(([name, version]) => `${name}@${version}`);
  if (missing.length === 0) return;
  console.error(`Installing ${missing.join(', ')} into ${FOLDER}`);
  if (!existsSync(join(FOLDER, 'package.json'))) writeFiles(FOLDER, { 'package.json': '{"private": true}' });
  const args = ['install', '--prefix', FOLDER, '--save-exact', '--no-audit', '--no-fund', ...missing];
  execFileSync('npm', args, { cwd: FOLDER, stdio: ['ignore', 2, 2] });
}

function installedVersion(name) {
  const file = join(MODULES, name, 'package.json');
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).version : undefined;
}
