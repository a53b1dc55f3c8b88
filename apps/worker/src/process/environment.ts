import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { safeForChildren } from '#shared/privacy/child-environment';
import type { ProcessRequest } from './process.ts';

type Changes = Record<string, string | undefined>;

/** Sluice's own settings, and what would point a lane's git at the repository that the worker was started in. */
const NEVER_INHERITED =
  /^(SLUICE_|GIT_((COMMON_)?DIR|(IMPLICIT_)?WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|PREFIX|CONFIG|GRAFT_FILE|SHALLOW_FILE|REPLACE_REF_BASE|QUARANTINE_PATH)$|OLDPWD$)/;

const AGENT_VENDORS =
  'ANTHROPIC|CLAUDE|OPENAI|AZURE_OPENAI|CODEX|GEMINI|OPENROUTER|OPENCODE|AIDER|COPILOT|CURSOR|AMP|QWEN|DASHSCOPE|DEEPSEEK|MISTRAL|MOONSHOT|GROQ|XAI';
const FOR_AGENTS_ONLY = new RegExp(
  `^((${AGENT_VENDORS})_|(GOOGLE_(GENERATIVE_AI_)?API_KEY|FACTORY_API_KEY|AWS_BEARER_TOKEN_BEDROCK|CLAUDECODE)$)`,
);

/** The worker's environment, less what this kind of process is not trusted with, plus the changes. */
export function environmentFor(kind: ProcessRequest['purpose']['kind'], changes: Changes): Record<string, string> {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !NEVER_INHERITED.test(name) && (kind === 'agent' || !FOR_AGENTS_ONLY.test(name)),
  );
  return safeForChildren({ ...Object.fromEntries(inherited), ...changes });
}

/** What `activate` would change, if the tree has a .venv. A backlog's `pytest` has no shell in which to do that. */
export function virtualenvOf(tree: string): Changes | undefined {
  const bin = join(tree, '.venv/bin');
  if (!existsSync(bin)) return undefined;
  const PATH = [bin, process.env.PATH].filter(Boolean).join(delimiter);
  return { PATH, VIRTUAL_ENV: join(tree, '.venv'), PYTHONHOME: undefined };
}
