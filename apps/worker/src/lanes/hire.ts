import { UserError } from '#shared/errors';
import { agentsFor, isRequired, namedAgent } from '#shared/roles';
import type { RunSettings } from '#shared/settings/schema';
import type { Agent, Login } from '../agents/agent.ts';
import { createAgent } from '../agents/create-agent.ts';
import { checkOmc, usesOmc } from '../omc/requirements.ts';

export interface Probed {
  agent: Agent;
  login: Login;
}

/** An agent that is installed and logged in. */
export interface Hired {
  agent: Agent;
  account: string;
  billsApiKey: boolean;
}

/** Probes every agent that some role could use. */
export function probeAgents(settings: RunSettings, checkout: string): Promise<Probed[]> {
  const names = new Set(Object.keys(settings.roles).flatMap((role) => agentsFor(settings, role)));
  const agents = [...names].map((name) => createAgent(name, settings, checkout));
  return Promise.all(agents.map(async (agent) => ({ agent, login: await agent.probe() })));
}

/** The agents that can work, with warnings. Throws if a required role has none, or if spend would have no bound. */
export function hire(settings: RunSettings, probed: Probed[]): { hired: Hired[]; warnings: string[] } {
  const hired = probed.flatMap(({ agent, login }) => (login.ok ? [{ agent, ...login }] : []));
  const warnings: string[] = [];
  for (const role of Object.keys(settings.roles)) {
    const names = agentsFor(settings, role);
    if (hired.some(({ agent }) => names.includes(agent.name))) continue;
    const problems = probed.flatMap(({ agent, login }) =>
      names.includes(agent.name) && !login.ok ? [login.problem] : [],
    );
    const hint = namedAgent(settings, role)
      ? []
      : ['To use another CLI, define it under `agents` and name it in write_agent and read_agent.'];
    const message = [`No agent can be the ${role}.`, ...problems, ...hint].join('\n  ');
    if (isRequired(settings, role)) throw new UserError(message);
    warnings.push(message);
  }
  if (usesOmc(settings)) warnings.push(...checkOmcWorkers(settings, hired));
  return { hired, warnings: [...warnings, ...checkSpendGuards(settings, hired)] };
}

const isGuarded = (settings: RunSettings) => settings.max_cost_usd > 0 || settings.max_tokens > 0;

/** The agent that a drain would bill without the user's consent. */
const billedUnasked = (settings: RunSettings, hired: Hired[]) =>
  settings.max_iterations === 0 && !settings.allow_api_billing
    ? hired.find(({ billsApiKey }) => billsApiKey)?.agent.name
    : undefined;

function checkOmcWorkers(settings: RunSettings, hired: Hired[]): string[] {
  const workers = hired.filter(({ agent }) => agentsFor(settings, 'implementer').includes(agent.name));
  const billed = billedUnasked(settings, workers);
  if (billed) {
    const cause = `${billed} would bill an API key under omc, where no spend guard can count it`;
    throw new UserError(`${cause}. Set max_iterations, or set allow_api_billing: true.`);
  }
  checkOmc(
    settings,
    workers.map(({ agent }) => agent.name),
  );
  return isGuarded(settings) ? ["omc's workers report no usage, so the spend guard does not count them."] : [];
}

function checkSpendGuards(settings: RunSettings, hired: Hired[]): string[] {
  const billed = billedUnasked(settings, hired);
  if (billed && !isGuarded(settings)) {
    const cause = `${billed} would bill an API key, and this drain has no spend guard`;
    throw new UserError(`${cause}. Set max_cost_usd or max_tokens, or set allow_api_billing: true.`);
  }
  if (!isGuarded(settings)) return [];

  const unpriced = hired.find(({ agent }) => agent.reports === 'tokens' && !hasPrice(settings, agent.name));
  if (unpriced && settings.max_cost_usd > 0) {
    const { name } = unpriced.agent;
    const fix = `Add its dollars per million tokens, as in \`prices: { ${name}: { input: 2, output: 10 } }\`, or use max_tokens`;
    throw new UserError(`max_cost_usd cannot guard ${name}, which reports tokens but no cost. ${fix}.`);
  }
  const silent = hired.filter(({ agent }) => agent.reports === 'nothing').map(({ agent }) => agent.name);
  if (silent.length === hired.length) {
    const cause = `A spend guard is set, but ${silent.join(' and ')} reports no usage, so it could never trip`;
    throw new UserError(`${cause}. Remove it, and bound the run with max_iterations or max_wall_clock_seconds.`);
  }
  return silent.map((name) => `${name} reports no usage, so the spend guard does not count its lanes.`);
}

const hasPrice = (settings: RunSettings, agent: string) =>
  Object.entries(settings.roles)
    .filter(([role]) => agentsFor(settings, role).includes(agent))
    .every(([, { model }]) => settings.prices[model ?? agent] ?? settings.prices[agent]);
