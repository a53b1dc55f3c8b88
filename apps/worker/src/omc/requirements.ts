import { UserError } from '#shared/errors';
import type { RunSettings } from '#shared/settings/schema';
import { findProgram } from '../sandbox/programs.ts';

/** Where omc keeps its state, inside the slot. It is never part of the work. */
export const OMC_FOLDER = '.omc';

const OMC_AGENTS = ['claude', 'codex', 'gemini', 'grok', 'cursor', 'antigravity'];
const PROGRAMS = { omc: 'npm install -g oh-my-claude-sisyphus', tmux: 'sudo apt install tmux, or brew install tmux' };

export const usesOmc = (settings: RunSettings): boolean => settings.runner === 'omc' && !settings.parallelism_kill;

/** Throws if omc may not, or cannot, run these implementers. */
export function checkOmc(settings: RunSettings, implementers: readonly string[]): void {
  if (!settings.omc_ack) {
    throw new UserError(
      'omc runs its workers outside the sandbox, with their permission checks off, and nothing counts what they ' +
        'start or spend. Set omc_ack: true to accept that, or use runner: team.',
    );
  }
  const foreign = implementers.find((name) => !OMC_AGENTS.includes(name));
  if (foreign) {
    throw new UserError(`omc cannot run the agent "${foreign}". Use one of ${OMC_AGENTS.join(', ')}, or runner: team.`);
  }
  for (const [program, install] of Object.entries(PROGRAMS)) {
    if (!findProgram(program)) throw new UserError(`runner: omc needs ${program} on PATH. Install it: ${install}`);
  }
}
