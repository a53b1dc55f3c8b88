import {
  appendFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join } from 'node:path';
import { startModelServer } from './model-server.ts';
import { openPrivateNetwork } from './private-network.ts';
import type { Script } from './script.ts';

export const MADE_UP_KEY = 'made-up-key-for-tests';

const { resolve } = createRequire(import.meta.url);
const CLIS = {
  codex: resolve('@openai/codex/bin/codex.js'),
  // The platform's package holds the program itself, so it runs whether or not install scripts did.
  claude: resolve(`@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`),
};
const TOOLS = ['npm', 'git', 'bwrap', 'nsenter', 'redis-server', 'valkey-server'];
const SYSTEM_PATH = ['/usr/bin', '/bin'];

/**
 * The real codex and claude from node_modules, with a throw-away home, talking to a scripted model.
 * Start a program with `inside(argv)` and exactly `env`: it and all that it starts can then reach loopback only.
 */
export async function startRealClis(script: Script) {
  // Not /tmp, which the sandbox hides and codex refuses as a home.
  const root = realpathSync(mkdtempSync('/var/tmp/sluice-clis-'));
  const [home, bin, socket] = ['home', 'bin', 'model.sock'].map((name) => join(root, name));
  const server = await startModelServer(socket, script);
  const network = await openPrivateNetwork(socket);
  linkPrograms(bin);
  configureCodex(join(home, '.codex'), network.url);
  const env: Record<string, string | undefined> = {
    // `bin` comes first, so that no other copy of a CLI can be found.
    PATH: [bin, ...SYSTEM_PATH].join(delimiter),
    HOME: home,
    SCRIPTED_API_KEY: MADE_UP_KEY,
    ANTHROPIC_BASE_URL: network.url,
    // A subscription's token, because only a subscription has usage limits.
    CLAUDE_CODE_OAUTH_TOKEN: MADE_UP_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    npm_config_update_notifier: 'false',
  };

  return {
    /** Removed by `close`. The sandbox can read it. */
    root,
    home,
    bin,
    requests: server.requests,
    inside: network.inside,
    env,
    /** Has both CLIs give up at the first failure, to keep a test short. */
    retryNever() {
      env.CLAUDE_CODE_MAX_RETRIES = '0';
      appendFileSync(join(home, '.codex/config.toml'), 'request_max_retries = 0\nstream_max_retries = 0\n');
    },
    stopModel: () => server.close(),
    async close() {
      server.close();
      await network.close();
      rmSync(root, { recursive: true, force: true });
    },
  };
}

export type RealClis = Awaited<ReturnType<typeof startRealClis>>;

function linkPrograms(bin: string) {
  mkdirSync(bin);
  const folders = [dirname(process.execPath), ...(process.env.PATH ?? '').split(delimiter)];
  const tools = TOOLS.map((tool) => [tool, folders.map((folder) => join(folder, tool)).find(existsSync)]);
  for (const [name, path] of [...Object.entries({ ...CLIS, node: process.execPath }), ...tools]) {
    if (path) symlinkSync(path, join(bin, name));
  }
}

function configureCodex(codexHome: string, url: string) {
  mkdirSync(codexHome, { recursive: true });
  writeFileSync(
    join(codexHome, 'config.toml'),
    `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
features.apps = false

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_API_KEY"
`,
  );
}
