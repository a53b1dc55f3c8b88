// Drains the example project's backlog in a scratch copy, then ships the result there.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'sluice-demo-')));
const project = join(scratch, 'temperature');
const options = { cwd: project, stdio: 'inherit', env: { ...process.env, SLUICE_HOME: join(scratch, 'home') } };
const git = (...args) => execFileSync('git', args, options);

function sluice(...args) {
  console.log(`\n$ sluice ${args.join(' ')}`);
  const { status } = spawnSync(process.execPath, [join(import.meta.dirname, '../dist/sluice.js'), ...args], options);
  if (status !== 0) process.exit(status ?? 1);
}

cpSync(join(import.meta.dirname, 'temperature'), project, { recursive: true });
git('init', '--quiet', '--initial-branch=main');
for (const setting of ['user.name=Sluice demo', 'user.email=demo@example.com', 'commit.gpgsign=false'])
  git('config', ...setting.split('='));
git('add', '--all');
git('commit', '--quiet', '--no-verify', '--message=Start the project');

console.log('The agent in this demo is a script with canned answers, so it needs no account.');
console.log('The queue, the worktrees, the tests and the gate are real.');
sluice('plan');
sluice('run');
sluice('ship', '--yes');
console.log('\n$ git log --oneline');
git('--no-pager', 'log', '--oneline');
console.log(`\nThe project is in ${project}`);
