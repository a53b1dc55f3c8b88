import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, outputOf, root, which } from './shell.mjs';

const tools = join(root, '.tools');
export const toolsBin = join(tools, 'bin');

const isRoot = () => process.getuid() === 0;
const hasApt = () => Boolean(which('apt-get'));

/** In order of preference; each gets what the earlier ones left. `column` names its packages in programs.mjs. */
export const INSTALLERS = [
  {
    column: 'apt',
    how: 'with apt-get',
    isUsable: () => hasApt() && (isRoot() || outputOf(['sudo', '-n', 'true']) !== undefined),
    install: withApt,
  },
  {
    column: 'brew',
    how: 'with Homebrew',
    isUsable: () => process.platform === 'darwin' && Boolean(which('brew')),
    install: (packages) => attempt(['brew', 'install', ...packages]),
  },
  {
    column: 'conda',
    how: 'from conda-forge into .tools/, with micromamba',
    isUsable: () => Boolean(micromamba()),
    install: withMicromamba,
  },
  {
    column: 'apt',
    how: 'from apt into .tools/, which needs no root',
    isUsable: () => hasApt() && !isRoot(),
    takes: ({ inDeb }) => inDeb !== false,
    install: unpackDebs,
  },
  {
    column: 'apt',
    how: 'with sudo apt-get, which may ask for your password',
    isUsable: () => hasApt() && !isRoot() && Boolean(which('sudo') && process.stdin.isTTY),
    install: withApt,
  },
];

const APT_INSTALL = ['install', '-y', '-qq', '--no-install-recommends'];

function withApt(packages) {
  const apt = [...(isRoot() ? [] : ['sudo']), 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get'];
  // One source that fails to update need not stop the install.
  attempt([...apt, 'update', '-qq']);
  attempt([...apt, '-o', 'DPkg::Lock::Timeout=120', ...APT_INSTALL, ...packages]);
}

/** micromamba's shell set-up makes it a function, and leaves the program's path in MAMBA_EXE. */
const micromamba = () => which('micromamba') ?? (process.env.MAMBA_EXE && which(process.env.MAMBA_EXE));

function withMicromamba(packages, programs) {
  const prefix = join(tools, 'conda');
  const verb = existsSync(join(prefix, 'conda-meta')) ? 'install' : 'create';
  const channel = ['--override-channels', '-c', 'conda-forge'];
  attempt([micromamba(), verb, '-y', '-q', '-r', join(tools, 'mamba'), '-p', prefix, ...channel, ...packages]);
  for (const [name] of programs.map(({ names }) => names)) link(name, join(prefix, 'bin', name));
}

/** Downloads the packages, with the libraries that this system lacks, and unpacks them in the checkout. */
function unpackDebs(packages, programs) {
  const [state, files] = [join(tools, 'apt'), join(tools, 'debs')];
  for (const folder of ['lists', 'archives']) mkdirSync(join(state, folder, 'partial'), { recursive: true });
  const settings = [`Dir::State::Lists=${state}/lists`, `Dir::Cache=${state}`, 'Debug::NoLocking=1'];
  const apt = ['apt-get', ...settings.flatMap((setting) => ['-o', setting])];
  attempt([...apt, 'update', '-qq']);
  attempt([...apt, ...APT_INSTALL, '--download-only', '--reinstall', ...packages]);
  for (const deb of readdirSync(join(state, 'archives')).filter((name) => name.endsWith('.deb'))) {
    attempt(['dpkg-deb', '-x', join(state, 'archives', deb), files]);
  }
  rmSync(state, { recursive: true });

  const architecture = `${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}-linux-gnu`;
  const libraries = ['lib', 'usr/lib'].map((folder) => join(files, folder, architecture));
  libraries.push(join(files, 'usr/lib', architecture, 'pulseaudio'));
  for (const { names, inDeb = `bin/${names[0]}` } of programs) {
    // Newer releases have moved /bin into /usr/bin.
    const path = [join(files, inDeb), join(files, 'usr', inDeb)].find((each) => existsSync(each));
    if (path) link(names[0], path, `LD_LIBRARY_PATH=${quote(libraries.join(':'))} `);
  }
}

/** Puts one program in .tools/bin, so that nothing else that came with it hides the system's own. */
export function link(name, path, assignment = '') {
  mkdirSync(toolsBin, { recursive: true });
  writeFileSync(join(toolsBin, name), `#!/bin/sh\n${assignment}exec ${quote(path)} "$@"\n`, { mode: 0o755 });
}

const quote = (word) => `'${word.split("'").join(`'"'"'`)}'`;
