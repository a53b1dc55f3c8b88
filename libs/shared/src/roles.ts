import { UserError } from './errors.ts';
import type { Role, RunSettings } from './settings/schema.ts';

export type Duty = 'implement' | 'plan' | 'review';

export const dutyOf = (role: string): Duty =>
  role === 'implementer' ? 'implement' : role === 'planner' ? 'plan' : 'review';

export function roleSettings(settings: RunSettings, role: string): Role {
  const found = settings.roles[role];
  if (!found) throw new UserError(`There is no role named ${role}.`);
  return found;
}

/** Whether a task cannot go on without this role. */
export const isRequired = (settings: RunSettings, role: string): boolean =>
  role === 'implementer' || roleSettings(settings, role).required;

/** The agent that a role is bound to, or undefined under `auto`. */
export function namedAgent(settings: RunSettings, role: string): string | undefined {
  const name =
    roleSettings(settings, role).agent ?? (role === 'implementer' ? settings.write_agent : settings.read_agent);
  return name === 'auto' ? undefined : name;
}

/** The agents that may play a role. */
export function agentsFor(settings: RunSettings, role: string): string[] {
  const named = namedAgent(settings, role);
  return named ? [named] : Object.keys(settings.agent_mix).filter((agent) => (settings.agent_mix[agent] ?? 0) > 0);
}

/** The project's validation commands that are in force. */
export const projectCommands = (settings: RunSettings): string[] => (settings.validation ? settings.validate : []);
