import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '#shared/text';
import type { LaneRequest } from '../agent.ts';
import type { CliLaunch } from '../cli/run-cli.ts';
import { writeLaneFile } from '../lane-files.ts';
import { verdictJsonSchema } from '../read-verdict.ts';
import { claudeState } from './claude-home.ts';

/** About 8 s of trying. claude's own 10 would take three minutes over a bad key. */
const MOST_RETRIES = 4;
const MODEL_KEY = /^(\w*API_KEY|(ANTHROPIC|CLAUDE|OPENAI|CODEX|AWS_BEARER)_\w*(KEY|TOKEN|SECRET)\w*)$/;

/** A resumed conversation forgets all of this, so it is passed every time. */
export async function launchClaude(lane: LaneRequest): Promise<CliLaunch> {
  const argv = [
    // Partial messages are the only events with a reply's output tokens.
    ['claude', '--print', '--output-format', 'stream-json', '--verbose', '--include-partial-messages'],
    // The slot's settings could hold hooks and MCP servers that an earlier task wrote.
    ['--setting-sources', 'user', '--strict-mcp-config', '--settings', JSON.stringify(settingsFor(lane))],
    instructionsIn(lane.workplace.tree),
    permissionsFor(lane),
    lane.model ? [`--model=${lane.model}`] : [],
    // claude itself lowers an effort that the model lacks.
    lane.effort ? ['--effort', lane.effort === 'minimal' ? 'low' : lane.effort] : [],
    lane.budgetUsd === undefined ? [] : ['--max-budget-usd', Math.max(lane.budgetUsd, 0.0001).toFixed(4)],
    lane.duty === 'review' ? ['--json-schema', verdictJsonSchema()] : [],
    lane.conversation ? ['--resume', lane.conversation.id] : [],
  ].flat();
  const retries = Number.parseInt(process.env.CLAUDE_CODE_MAX_RETRIES ?? '', 10);
  const env = {
    CLAUDE_CODE_MAX_RETRIES: String(retries < MOST_RETRIES ? retries : MOST_RETRIES),
    CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: '1',
    // With those, a result is not the end of the lane.
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
    // An implementer could leave notes there for its reviewer.
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
    DISABLE_AUTOUPDATER: '1',
    CLAUDE_ENV_FILE: await writeLaneFile(lane, 'env.sh', beforeEachCommand()),
  };
  return { argv, env, ...(lane.sandboxed && claudeState()) };
}

const settingsFor = ({ effort, sandboxed }: LaneRequest) => ({
  // The variable beats --effort. This clears it whether it is inherited or in the user's settings.
  env: effort ? { CLAUDE_CODE_EFFORT_LEVEL: '' } : undefined,
  // A sandbox that the user has turned on could not start inside ours.
  sandbox: sandboxed ? { enabled: false } : undefined,
});

/** Leaving out the project's settings leaves out CLAUDE.md too. As an added folder it is read, with its imports. */
function instructionsIn(tree: string): string[] {
  const has = (file: string) => existsSync(join(tree, file));
  const needsAgentsFile = has('AGENTS.md') && !has('CLAUDE.md') && !has('.claude/CLAUDE.md');
  return ['--add-dir', tree, ...(needsAgentsFile ? ['--append-system-prompt-file', join(tree, 'AGENTS.md')] : [])];
}

/** claude cannot hold its shell to reading, so a lane that may not write gets one only in our sandbox. */
function permissionsFor({ duty, sandboxed }: LaneRequest): string[] {
  const writes = duty === 'implement';
  const hasShell = writes || sandboxed;
  const tools = ['Read', 'Glob', 'Grep', ...(writes ? ['Edit', 'Write'] : []), ...(hasShell ? ['Bash'] : [])];
  return [
    ['--permission-mode', writes ? 'acceptEdits' : 'dontAsk', '--permission-prompts', 'none'],
    ['--tools', tools.join(',')],
    hasShell ? ['--allowedTools', 'Bash'] : [],
  ].flat();
}

function beforeEachCommand(): string {
  const usersOwn = process.env.CLAUDE_ENV_FILE;
  const keys = Object.keys(process.env).filter((name) => MODEL_KEY.test(name));
  // These two may also come from the user's settings.
  const unset = ['unset', 'ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', ...keys].join(' ');
  return usersOwn ? `. ${shellWord(usersOwn)}\n${unset}\n` : `${unset}\n`;
}
