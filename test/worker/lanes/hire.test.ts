import { expect, test } from 'vitest';
import { settingsSchema } from '#shared/settings/schema';
import { hire } from '../../../apps/worker/src/lanes/hire.ts';

const REPORTS = { claude: 'cost', codex: 'tokens', mine: 'nothing' };
const PLAN = { ok: true, account: 'one', billsApiKey: false };
const KEY = { ...PLAN, billsApiKey: true };
const OUT = { ok: false, problem: 'It is not logged in.' };
const PRICE = { input: 1, output: 2 };

const hiring = (logins: object, settings: object) =>
  hire(
    settingsSchema.parse({ agent_mix: Object.fromEntries(Object.keys(logins).map((name) => [name, 1])), ...settings }),
    Object.entries(logins).map(([name, login]) => ({ agent: { name, reports: REPORTS[name] }, login })),
  );

const twoModels = { implementer: { model: 'big' }, reviewer: { model: 'small' } };

test.for([
  [{ claude: OUT, codex: OUT }, {}, /No agent can be the implementer.*not logged in/s],
  [{ claude: PLAN, codex: OUT }, { read_agent: 'codex' }, /No agent can be the reviewer/],
  [{ claude: OUT }, { roles: { implementer: { required: false } } }, /No agent can be the implementer/],
  [{ claude: PLAN, codex: KEY }, { max_iterations: 0 }, /codex would bill an API key/],
  [{ codex: PLAN }, { max_cost_usd: 1 }, /cannot guard codex/],
  [{ codex: PLAN }, { max_cost_usd: 1, roles: twoModels, prices: { big: PRICE } }, /cannot guard codex/],
  [{ mine: PLAN }, { max_tokens: 1 }, /could never trip/],
  [{ claude: PLAN }, { runner: 'omc' }, /omc_ack/],
  [{ mine: PLAN }, { runner: 'omc', omc_ack: true }, /omc cannot run the agent "mine"/],
  [{ claude: KEY }, { runner: 'omc', omc_ack: true, max_iterations: 0, max_cost_usd: 9 }, /API key under omc/],
])('%j with %j is refused', ([logins, settings, message]) => {
  expect(() => hiring(logins, settings)).toThrow(message);
});

test.for([
  [{ claude: OUT, codex: PLAN }, { max_iterations: 0 }, []],
  [{ claude: KEY }, {}, []],
  [{ claude: KEY }, { max_iterations: 0, allow_api_billing: true }, []],
  [{ codex: KEY }, { max_iterations: 0, max_tokens: 1 }, []],
  [{ codex: KEY }, { max_cost_usd: 1, roles: twoModels, prices: { big: PRICE, codex: PRICE } }, []],
  [{ claude: PLAN }, { runner: 'omc', parallelism_kill: true }, []],
  [{ claude: PLAN, mine: PLAN }, { max_tokens: 1 }, ['mine reports no usage']],
  [{ claude: PLAN, codex: OUT }, { roles: { implementer: {}, style: { agent: 'codex', required: false } } }, ['style']],
])('%j with %j is hired', ([logins, settings, warnings]) => {
  expect(hiring(logins, settings).warnings).toEqual(warnings.map((words) => expect.stringContaining(words)));
});
