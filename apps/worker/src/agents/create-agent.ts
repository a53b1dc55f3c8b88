import type { RunSettings } from '#shared/settings/schema';
import { UNKNOWN_USAGE } from '#shared/protocol/usage';
import type { Agent } from './agent.ts';
import { claudeAgent } from './claude/claude-agent.ts';
import { codexAgent } from './codex/codex-agent.ts';
import { commandAgent } from './command/command-agent.ts';

/** The user's own definition wins, so that `codex` and `claude` can be redefined. */
export function createAgent(name: string, settings: RunSettings, checkout: string): Agent {
  const defined = Object.hasOwn(settings.agents, name) ? settings.agents[name] : undefined;
  if (defined) return commandAgent(name, defined, checkout);
  if (name === 'claude') return claudeAgent(settings);
  if (name === 'codex') return codexAgent(settings);
  return unknownAgent(name, settings);
}

function unknownAgent(name: string, settings: RunSettings): Agent {
  const known = [...new Set(['claude', 'codex', ...Object.keys(settings.agents)])].join(', ');
  const problem =
    `There is no agent called "${name}". Use one of ${known}, ` +
    `or define it in sluice.yaml: agents: { ${name}: { command: [./my-agent] } }`;
  return {
    name,
    reports: 'nothing',
    probe: async () => ({ ok: false, problem }),
    run: async () => ({ end: { kind: 'locked-out', detail: problem }, usage: UNKNOWN_USAGE }),
  };
}
