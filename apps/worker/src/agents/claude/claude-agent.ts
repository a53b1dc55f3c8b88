import type { RunSettings } from '#shared/settings/schema';
import type { Agent } from '../agent.ts';
import { type EventCli, runCli } from '../cli/run-cli.ts';
import { launchClaude } from './claude-launch.ts';
import { probeClaude } from './claude-login.ts';
import { ClaudeProgress } from './claude-progress.ts';

export function claudeAgent(settings: RunSettings): Agent {
  const cli: EventCli = {
    name: 'claude',
    launch: launchClaude,
    follow: (lane, log) => new ClaudeProgress(lane, log, settings.prices),
  };
  return { name: cli.name, reports: 'cost', probe: probeClaude, run: (lane) => runCli(cli, lane) };
}
