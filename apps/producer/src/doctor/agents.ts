import { hire, probeAgents } from '#worker';
import type { Context } from '../context.ts';
import type { Finding } from './examination.ts';

type Probed = Awaited<ReturnType<typeof probeAgents>>;

/** Leaves `hire` with nothing to say about spend. */
const UNGUARDED = { max_cost_usd: 0, max_tokens: 0, allow_api_billing: true };

export async function checkLogins({ settings, checkout }: Context): Promise<Finding<Probed>> {
  const probed = await probeAgents(settings, checkout.root);
  const { hired, warnings } = hire({ ...settings, ...UNGUARDED }, probed);
  const names = hired.map(({ agent, billsApiKey }) => `${agent.name}${billsApiKey ? ' (API key)' : ''}`);
  const unused = probed.flatMap(({ login }) => (login.ok ? [] : [`Not used: ${login.problem}`]));
  return { value: probed, detail: [names.join(', '), ...unused].join('\n'), warnings };
}

export function checkSpend({ settings }: Context, probed: Probed): Finding {
  const aboutLogins = hire({ ...settings, ...UNGUARDED }, probed).warnings;
  const { hired, warnings } = hire(settings, probed);
  const guards = (['max_cost_usd', 'max_tokens'] as const).filter((name) => settings[name] > 0);
  const billing = guards.length === 0 && !settings.allow_api_billing ? hired.filter((one) => one.billsApiKey) : [];
  return {
    detail: guards.map((name) => `${name}: ${settings[name]}`).join(', ') || 'None is set',
    warnings: [
      ...warnings.filter((warning) => !aboutLogins.includes(warning)),
      ...billing.map(({ agent }) => `${agent.name} bills an API key, so a drain needs max_cost_usd or max_tokens.`),
    ],
  };
}
