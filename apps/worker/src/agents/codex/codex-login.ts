import { hostname } from 'node:os';
import { digestOf } from '#shared/text';
import type { Login } from '../agent.ts';
import { probeCli } from '../cli/probe-cli.ts';
import { customProvider, storedLogin } from './codex-home.ts';

const LOCAL_PROVIDERS = new Set(['ollama', 'lmstudio']);
const LOOPBACK_URL = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])[:/]/;

/** `codex login status` knows nothing of environment keys and custom providers, so those are looked at here. */
export const probeCodex = (): Promise<Login> =>
  probeCli({
    argv: ['codex', 'login', 'status'],
    npmPackage: '@openai/codex',
    read({ succeeded, stderr }) {
      if (!succeeded && !/^Not logged in/m.test(stderr)) return undefined;
      const provider = customProvider();
      if (provider) return providerLogin(provider);
      if (process.env.CODEX_API_KEY) return loggedIn(process.env.CODEX_API_KEY, true);
      if (!succeeded) return { ok: false, problem: notLoggedIn() };
      const isSubscription = /^Logged in using ChatGPT/m.test(stderr);
      const stored = storedLogin();
      return loggedIn(
        (isSubscription ? stored?.tokens?.account_id : stored?.OPENAI_API_KEY) ?? hostname(),
        !isSubscription,
      );
    },
  });

function providerLogin({ name, base_url = '', env_key }: NonNullable<ReturnType<typeof customProvider>>): Login {
  if (env_key === undefined)
    return loggedIn(`${name} ${base_url}`, !LOCAL_PROVIDERS.has(name) && !LOOPBACK_URL.test(base_url));
  const key = process.env[env_key];
  if (key) return loggedIn(key, true);
  return { ok: false, problem: `codex's provider "${name}" needs a key. Set ${env_key}.` };
}

const loggedIn = (identity: string, billsApiKey: boolean): Login => ({
  ok: true,
  account: digestOf('codex', identity),
  billsApiKey,
});

const notLoggedIn = () =>
  `codex is not logged in. Run "codex login", or set CODEX_API_KEY${process.env.OPENAI_API_KEY ? ' (it does not read OPENAI_API_KEY)' : ''}.`;
