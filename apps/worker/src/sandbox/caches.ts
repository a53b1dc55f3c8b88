import { existsSync, lstatSync, mkdirSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { hasCode } from '#shared/errors';
import { findProgram } from './programs.ts';

export interface Caches {
  writable: string[];
  env: Record<string, string | undefined>;
  pnpmStore: string;
}

/**
 * Lanes share the user's download caches. But ~/.cache, ~/.npm and ~/.gradle also hold programs that the user runs
 * later, outside any sandbox, so lanes get lasting stand-ins for those, under one folder.
 */
export function prepareCaches(): Caches {
  const { env } = process;
  const home = homedir();
  const userCache = env.XDG_CACHE_HOME || join(home, '.cache');
  const own = join(userCache, 'sluice-sandbox');
  const npm = join(env.npm_config_cache || env.NPM_CONFIG_CACHE || join(home, '.npm'), '_cacache');
  const cargo = env.CARGO_HOME || join(home, '.cargo');
  const gradle = env.GRADLE_USER_HOME || join(home, '.gradle');
  const byTool = {
    npm: [npm],
    yarn: [join(home, '.yarn/berry')],
    bun: [join(home, '.bun/install/cache')],
    cargo: [join(cargo, 'registry'), join(cargo, 'git')],
    go: [join(env.GOPATH?.split(':')[0] || join(home, 'go'), 'pkg')],
    mvn: [join(home, '.m2/repository')],
    dotnet: [join(home, '.nuget/packages')],
  };
  const named = ['PIP_CACHE_DIR', 'UV_CACHE_DIR', 'YARN_CACHE_FOLDER', 'GOCACHE', 'GOMODCACHE'].flatMap((name) =>
    env[name]?.startsWith('/') ? env[name] : [],
  );
  const onMac = ['pip', 'Yarn', 'go-build', 'node-gyp', 'pnpm', 'pypoetry'].map((name) =>
    join(home, 'Library/Caches', name),
  );

  // A lane cannot create them itself.
  const needed = Object.entries(byTool).flatMap(([tool, folders]) => (findProgram(tool) ? folders : []));
  for (const folder of [...needed, ...named, ...(process.platform === 'darwin' ? onMac : [])]) tryToMake(folder);
  const writable = [own, ...Object.values(byTool).flat(), ...named, ...onMac];
  if (!tryToMake(own)) return { writable, env: {}, pnpmStore: '/tmp/pnpm-store' };

  linkInto(join(own, 'npm'), [npm]);
  linkInto(join(own, 'gradle'), [join(gradle, 'gradle.properties'), join(gradle, 'init.d')]);
  // Too large to fetch a second time. They stay read-only.
  linkInto(own, [join(userCache, 'ms-playwright'), join(userCache, 'Cypress')]);
  return {
    writable,
    env: {
      XDG_CACHE_HOME: own,
      npm_config_cache: join(own, 'npm'),
      NPM_CONFIG_CACHE: undefined,
      GRADLE_USER_HOME: join(own, 'gradle'),
    },
    pnpmStore: join(own, 'pnpm-store'),
  };
}

/** A service account's home may be read-only. Its lanes then do without, as its own commands do. */
export function tryToMake(folder: string): boolean {
  try {
    mkdirSync(folder, { recursive: true });
    return true;
  } catch {
    return false;
  }
}

function linkInto(folder: string, targets: string[]): void {
  // Lanes can write here, and may have left a link in the folder's place.
  if (!tryToMake(folder) || !lstatSync(folder).isDirectory()) return;
  for (const target of targets.filter((path) => existsSync(path))) {
    try {
      symlinkSync(target, join(folder, basename(target)));
    } catch (error) {
      if (!hasCode(error, 'EEXIST')) throw error;
    }
  }
}
