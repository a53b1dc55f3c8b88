import { z } from 'zod';
import type { Folder, Toolchain } from './toolchain.ts';

const names = z.record(z.string(), z.unknown()).default({});
const manifestSchema = z.object({
  packageManager: z.string().default(''),
  scripts: names,
  dependencies: names,
  devDependencies: names,
  workspaces: z.unknown().optional(),
});
type Manifest = z.infer<typeof manifestSchema>;

const LOCKFILES = {
  pnpm: ['pnpm-lock.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
};
type Manager = keyof typeof LOCKFILES;
const MANAGERS = Object.keys(LOCKFILES) as Manager[];

/** The first that exists gates the work. Without tests, a check or a build is better than nothing. */
const SCRIPTS = ['test', 'test:ci', 'test:run', 'test:unit', 'check', 'typecheck', 'build'];
const NEVER_PASSES = /no test specified|--watch(All)?(?![\w=-])|\bvitest (watch|dev)\b/;

export const node: Toolchain = (folder) => {
  if (!folder.has('package.json')) return undefined;
  const manifest = manifestSchema.parse(JSON.parse(folder.read('package.json')));
  const manager =
    MANAGERS.find((name) => manifest.packageManager.startsWith(`${name}@`)) ??
    MANAGERS.find((name) => LOCKFILES[name].some((file) => folder.has(file))) ??
    (folder.has('pnpm-workspace.yaml') ? 'pnpm' : 'npm');
  // Yarn runs no script before an install.
  const needsInstall =
    Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).length > 0 ||
    manifest.workspaces !== undefined ||
    manager !== 'npm';
  return {
    setup: needsInstall ? [installCommand(manager, manifest, folder)] : [],
    validate: testCommand(manager, manifest),
    keep: [],
  };
};

function installCommand(manager: Manager, { packageManager }: Manifest, folder: Folder): string {
  const isLocked = LOCKFILES[manager].some((file) => folder.has(file));
  if (manager === 'npm') return isLocked ? 'npm ci' : 'npm install --no-package-lock';
  if (!isLocked) return `${manager} install`;
  const isModernYarn = manager === 'yarn' && (folder.has('.yarnrc.yml') || /^yarn@(?!1\.)/.test(packageManager));
  return `${manager} install ${isModernYarn ? '--immutable' : '--frozen-lockfile'}`;
}

function testCommand(manager: Manager, { scripts }: Manifest): string[] {
  const name = SCRIPTS.find((one) => typeof scripts[one] === 'string' && !NEVER_PASSES.test(scripts[one]));
  if (!name) return [];
  // `bun test` is Bun's own runner, not the script.
  const command = name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`;
  return [/\b(react-scripts|craco) test\b/.test(String(scripts[name])) ? `CI=true ${command}` : command];
}
