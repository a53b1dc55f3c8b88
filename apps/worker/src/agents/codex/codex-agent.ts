import type { RunSettings } from '#shared/settings/schema';
import type { Agent } from '../agent.ts';
import { type EventCli, runCli } from '../cli/run-cli.ts';
import { launchCodex } from './codex-launch.ts';
import { probeCodex } from './codex-login.ts';
import { CodexProgress } from './codex-progress.ts';

export function codexAgent(settings: RunSettings): Agent {
  const cli: EventCli = {
    name: 'codex',
    launch: launchCodex,
    follow: (lane, log) => new CodexProgress(lane, log, settings.prices),
  };
  return { name: cli.name, reports: 'tokens', probe: probeCodex, run: (lane) => runCli(cli, lane) };
}
