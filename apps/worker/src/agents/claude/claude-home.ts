import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { stateFolder } from '../cli/state-folder.ts';

const DATA =
  /^(projects|sessions|todos|tasks|plans|debug|cache|statsig|telemetry|file-history|rm-guard|\.credentials\.json|.*\.lock)$/;
const CODE = 'settings.json settings.local.json CLAUDE.md rules agents commands skills plugins'.split(' ');
/** A session of the user's that is open meanwhile sources these before each command. */
const SOURCED = ['shell-snapshots', 'session-env'];

export const claudeHome = (): string => resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'));

export function claudeState() {
  const { state, frozen } = stateFolder(claudeHome(), { data: DATA, code: [...CODE, ...SOURCED] });
  // It holds part of a login, so claude has to read it. But it also names MCP servers.
  const config = resolve(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json');
  const consoleLogin = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'anthropic');
  return {
    state: [...state, ...[config, consoleLogin].filter((path) => existsSync(path))],
    frozen: [...frozen, config],
  };
}
