import type { Effort } from '#shared/settings/schema';
import type { LaneRequest } from '../agent.ts';
import type { CliLaunch } from '../cli/run-cli.ts';
import { writeLaneFile } from '../lane-files.ts';
import { verdictJsonSchema } from '../read-verdict.ts';
import { codexState } from './codex-home.ts';

/** codex's own models from GPT-5.1 on, its default among them, start at low. */
const LACKS_MINIMAL = /^gpt-(5\.|[6-9])/;

/** A resumed conversation forgets all of this, so it is passed every time. */
export async function launchCodex(lane: LaneRequest): Promise<CliLaunch> {
  const argv = [
    ['codex', 'exec', '--json', '--skip-git-repo-check'],
    config('approval_policy', 'never'),
    // Otherwise a refused connection is retried for ever.
    config('features.unbounded_connection_retries', false),
    // A sub-agent would hold no permit, and its commands and tokens would go uncounted.
    config('features.multi_agent', false),
    withoutKeysInCommands(),
    lane.sandboxed ? INSIDE_OUR_SANDBOX : ownSandbox(lane),
    lane.model ? [`--model=${lane.model}`] : [],
    lane.effort ? config('model_reasoning_effort', effortFor(lane.effort, lane.model)) : [],
    lane.duty === 'review' ? ['--output-schema', await writeLaneFile(lane, 'verdict.json', verdictJsonSchema())] : [],
    lane.conversation ? ['resume', lane.conversation.id] : [],
    '-',
  ].flat();
  return { argv, ...(lane.sandboxed && codexState()) };
}

const config = (key: string, value: string | boolean) => ['-c', `${key}=${JSON.stringify(value)}`];

/**
 * codex's sandbox cannot start inside ours: Seatbelt does not nest, and its bubblewrap may not map user ids.
 * With this permission profile it starts none, and ours, which is around the whole CLI, sets the limits.
 */
const INSIDE_OUR_SANDBOX = [
  config('default_permissions', 'sluice'),
  ['-c', 'permissions.sluice={filesystem={":root"="write"},network={enabled=true}}'],
].flat();

function ownSandbox({ duty, workplace }: LaneRequest): string[] {
  if (duty !== 'implement') return ['--sandbox', 'read-only'];
  return [
    ['--sandbox', 'workspace-write', '--add-dir', workplace.git, '--add-dir', workplace.temp],
    // Without the network, a test can neither listen on loopback nor use Node's spawnSync.
    config('sandbox_workspace_write.network_access', true),
  ].flat();
}

/** codex drops every variable with KEY, SECRET or TOKEN in its name. git fails if it loses GIT_CONFIG_KEY_0. */
const withoutKeysInCommands = (): string[] =>
  [
    config('shell_environment_policy.ignore_default_excludes', false),
    Object.entries(process.env)
      .filter(([name]) => /^GIT_CONFIG_KEY_\d+$/.test(name))
      .flatMap(([name, value = '']) => config(`shell_environment_policy.set.${name}`, value)),
  ].flat();

function effortFor(effort: Effort, model: string | undefined): Effort {
  if (effort === 'max') return 'xhigh';
  return effort === 'minimal' && (model === undefined || LACKS_MINIMAL.test(model)) ? 'low' : effort;
}
