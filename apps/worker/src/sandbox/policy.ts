import { existsSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { UserError } from '#shared/errors';
import type { RunSettings } from '#shared/settings/schema';
import type { ProcessRequest, Workplace } from '../process/process.ts';
import { stateRules } from './agent-state.ts';
import { prepareCaches, tryToMake } from './caches.ts';
import {
  agentLogins,
  credentialStores,
  expandPath,
  HIDDEN_SOCKETS,
  REGISTRY_TOKENS,
  registryLogins,
} from './credentials.ts';
import { keepVisible } from './programs.ts';
import { withoutRegistryLogins } from './registry-settings.ts';
import { isInside, type Rule, rulesFor } from './rules.ts';

export interface SandboxOptions {
  /** Sluice's home. */
  home: string;
  checkout: string;
  settings: RunSettings;
  /** Absolute paths among the command agents' arguments. */
  programs: string[];
}

/** What one process may do. */
export interface Policy {
  /** Of two rules for one path, the later wins. */
  rules: Rule[];
  tree: string;
  network: boolean;
  env: Record<string, string | undefined>;
}

/** /run is full of sockets that act with more rights than a lane has. These parts are for name lookup, NixOS and tests. */
const NEEDED_IN_RUN = ['systemd/resolve', 'nscd', 'current-system', 'opengl-driver', 'postgresql', 'mysqld'];

export function createPolicy(options: SandboxOptions, ownFolder: string) {
  const { home, checkout, settings, programs } = options;
  const expand = (paths: string[]) => paths.map((path) => expandPath(path, checkout));
  const isOffLimits = offLimits(options);
  const granted = grantedPaths(expand(settings.sandbox_writable), isOffLimits);
  const caches = prepareCaches();
  const registries = withoutRegistryLogins(ownFolder);
  const commandStates = expand(Object.values(settings.agents).flatMap(({ state }) => state));

  const scratch = rulesFor('scratch', ['/tmp', '/var/tmp', ...(process.platform === 'darwin' ? [tmpdir()] : ['/run'])]);
  // A state of "~", or XDG_RUNTIME_DIR=/tmp, must not hide the whole folder.
  const isTooWide = (path: string) => isInside(homedir(), path) || scratch.some(({ spelled }) => spelled === path);
  // Looked up for each lane: a login or a socket may appear while the worker runs.
  const secretPaths = [...credentialStores(), ...agentLogins(), ...commandStates].filter((path) => !isTooWide(path));
  const visible = [
    ...rulesFor('read', ['/etc/resolv.conf', ...NEEDED_IN_RUN.map((name) => join('/run', name))]),
    ...keepVisible(programs, [...scratch, ...rulesFor('hide', [...secretPaths, home])]),
    ...rulesFor('read', [checkout]),
  ];
  const sockets = Object.fromEntries(HIDDEN_SOCKETS.map((name) => [name, undefined]));
  const tokens = Object.fromEntries(
    Object.keys(process.env).flatMap((name) => (REGISTRY_TOKENS.test(name) ? [[name, '']] : [])),
  );

  return ({ argv, purpose }: Pick<ProcessRequest, 'argv' | 'purpose'>, workplace: Workplace): Policy => {
    const isSetup = purpose.kind === 'setup';
    const own =
      purpose.kind === 'agent'
        ? stateRules(
            expand(purpose.state).filter((path) => !isOffLimits(path)),
            expand(purpose.frozen ?? []),
          )
        : [];
    const writable = [...rulesFor('write', [...caches.writable, ...granted]), ...own];
    const isWritable = (path: string) => writable.some((rule) => isInside(path, rule.path));
    const usesPnpm = existsSync(join(workplace.tree, 'pnpm-lock.yaml')) || argv.some((word) => /\bpnpm /.test(word));
    return {
      rules: [
        ...scratch,
        ...visible.filter(({ path }) => !isWritable(path) || isOffLimits(path)),
        ...rulesFor('hide', [...secretPaths, ...(isSetup ? [] : registryLogins())]),
        ...(isSetup ? [] : registries.rules),
        ...writable.filter(({ path }) => !isOffLimits(path)),
        ...rulesFor('hide', [home]),
        ...rulesFor('read', workplace.readable),
        ...rulesFor('write', [workplace.tree, workplace.git, workplace.temp]),
      ],
      tree: workplace.tree,
      network: settings.sandbox_network || purpose.kind !== 'validation',
      env: {
        ...sockets,
        ...caches.env,
        ...(isSetup ? {} : { ...tokens, ...registries.env }),
        // Left to itself, pnpm would put its store in the tree, which is a mount of its own. npm warns of the setting.
        ...(usesPnpm && { npm_config_store_dir: caches.pnpmStore, pnpm_config_store_dir: caches.pnpmStore }),
        // A lane of root's cannot give files away.
        ...(process.getuid?.() === 0 && { TAR_OPTIONS: '--no-same-owner' }),
      },
    };
  };
}

/** No setting makes Sluice's home or the checkout writable. A checkout that holds the user's home has to yield. */
function offLimits({ home, checkout }: SandboxOptions): (path: string) => boolean {
  const folders = rulesFor('read', [home, checkout]).flatMap(({ path, spelled }) => [path, spelled]);
  return (path) =>
    folders.some((folder) => isInside(path, folder) && (path === folder || !isInside(homedir(), folder)));
}

function grantedPaths(paths: string[], isOffLimits: (path: string) => boolean): string[] {
  const refused = paths.find(isOffLimits);
  if (refused) {
    throw new UserError(
      `sandbox_writable names ${refused}, but lanes may never write to your checkout or to Sluice's home. A lane's own copy of the project is always writable, so remove that entry.`,
    );
  }
  for (const path of paths) if (!existsSync(path) && !/\.sock$|^\/dev\//.test(path)) tryToMake(path);
  return paths;
}
