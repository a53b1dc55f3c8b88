import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { type ProjectOptions, createProject } from '../support/project.ts';

/** The real omc is too large to be a dependency. To test against it, set this to its `bin/oh-my-claudecode.js`. */
const OMC = process.env.SLUICE_TEST_OMC ?? join(import.meta.dirname, 'omc-stand-in.mjs');

const findTool = (name: string) =>
  process.env
    .PATH!.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);

/**
 * A project that runs its implementers under omc, as `gemini` or `grok`. `worker` is their shell script: it has
 * claimed its task, is number `$N`, and can call `finish completed` or `finish failed`.
 */
export function createOmcProject(worker: string, options: ProjectOptions = {}) {
  // omc takes no agent from a temporary folder.
  mkdirSync(join(homedir(), '.cache'), { recursive: true });
  const bin = mkdtempSync(join(homedir(), '.cache/sluice-test-'));
  onTestFinished(() => rmSync(bin, { recursive: true, force: true }));
  const project = createProject(options);
  const { shared } = project;
  const script = { command: ['sh', join(shared, 'agent.sh')] };
  const settings = { runner: 'omc', omc_ack: true, agents: { gemini: script, grok: script }, agent_mix: { gemini: 2 } };
  project.commit({ 'sluice.yaml': JSON.stringify({ ...settings, sandbox_writable: [shared], ...options.config }) });

  const program = (name: string, text: string) =>
    writeFileSync(join(bin, name), `#!/bin/sh\nSHARED='${shared}'\n${text}\n`, { mode: 0o755 });
  // At a shutdown, it notes what Sluice has saved by then.
  program(
    'omc',
    `if [ "$2" = shutdown ]; then
      clone=$(echo '${project.home}'/*/clone.git)
      saved=$(git --git-dir "$clone" for-each-ref --format='%(refname)' "refs/sluice/saved/t1/*-$SLUICE_CANDIDATE-0")
      echo "$(git --git-dir "$clone" show "$saved:work.txt")" >> "$SHARED/shutdowns"
    fi
    exec '${process.execPath}' '${OMC}' "$@"`,
  );
  program(
    'gemini',
    `[ "$1" = --version ] && exit
    api() { '${bin}/omc' team api "$1" --input "{\\"team_name\\":\\"$OMC_TEAM_NAME\\",\\"task_id\\":\\"1\\",$2}" --json; }
    token=$(api claim-task '"worker":"worker-1"' | sed -n 's/.*"claimToken":"\\([^"]*\\)".*/\\1/p')
    finish() { api transition-task-status '"from":"in_progress","to":"'$1'","claim_token":"'$token'","result":"My words","error":"My excuse"'; }
    N=1; until mkdir "$SHARED/worker-$N" 2>/dev/null; do N=$((N + 1)); done
    echo $$ >> "$SHARED/pids"
    ${worker}`,
  );
  symlinkSync('gemini', join(bin, 'grok'));
  symlinkSync(process.execPath, join(bin, 'node'));
  for (const tool of ['git', 'tmux', 'bwrap', 'redis-server', 'valkey-server']) {
    const path = findTool(tool);
    if (path) symlinkSync(path, join(bin, tool));
  }
  project.env.PATH = [bin, '/usr/bin', '/bin'].join(delimiter);

  const lines = (name: string) => (project.has(name) ? project.readShared(name).trimEnd().split('\n') : []);
  return { ...project, bin, lines };
}
