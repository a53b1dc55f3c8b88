import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { stateFolder } from '../cli/state-folder.ts';
import { parseJson } from '../trailing-json.ts';

const DATA =
  /^(projects|sessions|todos|tasks|plans|debug|cache|statsig|telemetry|file-history|rm-guard|\.credentials\..*|.*\.lock(\.owner)?)$/;
const CODE = 'settings.json settings.local.json CLAUDE.md rules agents commands skills plugins'.split(' ');
/** A session of the user's that is open meanwhile sources these before each command. */
const SOURCED = ['shell-snapshots', 'session-env'];

const installedSchema = z.object({ plugins: z.record(z.string(), z.unknown()) });

export const claudeHome = (): string => resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'));

export function claudeState() {
  const { state, frozen } = stateFolder(claudeHome(), { data: DATA, code: [...CODE, ...SOURCED] });
  makePluginFolders(join(claudeHome(), 'plugins'));
  // It holds part of a login, so claude has to read it. But it also names MCP servers.
  const config = resolve(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json');
  const otherLogins = [
    join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'anthropic'),
    // On macOS a renewed token is saved there.
    join(homedir(), 'Library/Keychains'),
  ];
  return {
    state: [...state, ...[config, ...otherLogins].filter((path) => existsSync(path))],
    frozen: [...frozen, config],
  };
}

/** claude silently skips the hooks of a plugin whose data folder it cannot create, and those may be the user's guards. */
function makePluginFolders(plugins: string): void {
  const list = join(plugins, 'installed_plugins.json');
  if (!existsSync(list)) return;
  const installed = installedSchema.safeParse(parseJson(readFileSync(list, 'utf8'))).data?.plugins ?? {};
  for (const id of Object.keys(installed))
    mkdirSync(join(plugins, 'data', id.replace(/[^\w-]/g, '-')), { recursive: true });
}
