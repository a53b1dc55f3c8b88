import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sluice } from '../contestants/sluice.mjs';
import { CACHE, writeFiles } from '../harness/folders.mjs';
import { race, standings } from '../harness/race.mjs';
import { row } from '../harness/report.mjs';
import { someTasks } from '../harness/tasks.mjs';

const AT_ONCE = 4;
const DEPENDENCIES = { minimist: '1.2.8', ms: '2.1.3', picocolors: '1.1.1', semver: '7.6.3' };
const PROJECT = join(CACHE, 'install');
const NPM_FLAGS = [
  '--cache',
  join(CACHE, 'npm'),
  '--no-audit',
  '--no-fund',
  '--no-update-notifier',
  '--loglevel=error',
];

export const install = {
  title: '24 instant tasks that need `npm ci`, 4 at once, 10,000 files',
  racesPeers: true,

  /** Writes the lockfile and warms the cache, so that every timed install is offline. */
  download() {
    writeFiles(PROJECT, { 'package.json': JSON.stringify({ name: 'project', dependencies: DEPENDENCIES }) });
    for (const command of [['install', '--package-lock-only'], ['ci']]) {
      const args = [...command, '--prefix', PROJECT, '--prefer-offline', ...NPM_FLAGS];
      execFileSync('npm', args, { cwd: PROJECT, stdio: ['ignore', 'ignore', 'inherit'] });
    }
  },

  async measure({ runs, peers, scaled }) {
    const copy = (name) => ({ [name]: readFileSync(join(PROJECT, name), 'utf8') });
    const work = {
      fileCount: scaled(10_000),
      tasks: someTasks(scaled(24, AT_ONCE)),
      atOnce: AT_ONCE,
      files: { ...copy('package.json'), ...copy('package-lock.json'), '.gitignore': 'node_modules\n' },
      setup: ({ shared }) => `npm ci --offline '${NPM_FLAGS.join("' '")}' >&2 && echo ci >> "${shared}/installs"`,
      inAgent: '[ -f node_modules/ms/index.js ] || exit 1',
    };
    const entries = await race([sluice, ...peers], work, runs);
    return [...standings(entries, 3), ...entries.filter(({ error }) => !error).map(installsRow)];
  },
};

function installsRow({ name, isPeer, results }) {
  const most = Math.max(...results.map(({ installs }) => installs));
  return row(`Most installs in a run of ${name}`, most, '', isPeer ? undefined : { atMost: AT_ONCE + 1 });
}
