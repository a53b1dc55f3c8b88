import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, fail, root, say } from './shell.mjs';

/** Installs the node modules if any is missing or at another version than the lockfile's. */
export function installModules() {
  const { packages } = readJson('package-lock.json');
  const { dependencies, devDependencies } = packages[''];
  const isCurrent = (folder) => readJson(folder, 'package.json')?.version === packages[folder].version;
  if (Object.keys({ ...dependencies, ...devDependencies }).every((name) => isCurrent(`node_modules/${name}`))) return;
  if (process.env.SLUICE_INSTALLING_MODULES) fail('npm left some node modules out. Run: npm ci --include=dev');

  say('installing node modules with npm ci');
  // npm hands its own flags down, and --global, --omit or --dry-run would make this install something else.
  const flags = ['--global=false', '--dry-run=false', '--include=dev', '--no-audit', '--no-fund', '--prefix', root];
  if (!attempt(['npm', 'ci', ...flags], { SLUICE_INSTALLING_MODULES: '1' })) fail('npm ci failed.');
}

function readJson(...path) {
  const file = join(root, ...path);
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
}
