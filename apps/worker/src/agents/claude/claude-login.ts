import { hostname } from 'node:os';
import { z } from 'zod';
import { digestOf } from '#shared/text';
import type { Login } from '../agent.ts';
import { probeCli } from '../cli/probe-cli.ts';
import { trailingJson } from '../trailing-json.ts';

const statusSchema = z.object({
  loggedIn: z.boolean(),
  authMethod: z.string(),
  /** A key wins over a subscription, also when both are there. */
  apiKeySource: z.string().nullish(),
  email: z.string().nullish(),
  orgId: z.string().nullish(),
});

export const probeClaude = (): Promise<Login> =>
  probeCli({
    argv: ['claude', 'auth', 'status'],
    npmPackage: '@anthropic-ai/claude-code',
    read({ succeeded, stdout }) {
      const status = statusSchema.safeParse(trailingJson(stdout)).data;
      if (status?.loggedIn === false) {
        return { ok: false, problem: 'claude is not logged in. Run "claude auth login", or set ANTHROPIC_API_KEY.' };
      }
      return status && succeeded ? loginOf(status) : undefined;
    },
  });

function loginOf({ authMethod, apiKeySource, email, orgId }: z.infer<typeof statusSchema>): Login {
  const { ANTHROPIC_AUTH_TOKEN, ANTHROPIC_API_KEY, CLAUDE_CODE_OAUTH_TOKEN } = process.env;
  // claude calls a gateway's token an OAuth token too.
  const hasPlanToken = authMethod === 'oauth_token' && Boolean(CLAUDE_CODE_OAUTH_TOKEN) && !ANTHROPIC_AUTH_TOKEN;
  const isSubscription = !apiKeySource && (authMethod === 'claude.ai' || hasPlanToken);
  const secret = ANTHROPIC_AUTH_TOKEN || ANTHROPIC_API_KEY || CLAUDE_CODE_OAUTH_TOKEN;
  const identity = secret || (email ? `${email} ${orgId}` : hostname());
  return { ok: true, account: digestOf('claude', identity), billsApiKey: !isSubscription };
}
