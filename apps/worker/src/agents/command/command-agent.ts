import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import { OutputTail } from '#shared/output-tail';
import { UNKNOWN_USAGE } from '#shared/protocol/usage';
import type { CommandAgentSettings } from '#shared/settings/schema';
import { digestOf, oneLine, printable, tail } from '#shared/text';
import { findProgram } from '../../sandbox/programs.ts';
import type { Agent, LaneEnd, LaneRequest, Login } from '../agent.ts';
import { writeLaneFile } from '../lane-files.ts';
import { LineBuffer, LONGEST_LOG_LINE } from '../line-buffer.ts';
import { readVerdict } from '../read-verdict.ts';
import { trailingJson } from '../trailing-json.ts';
import { locateFiles, scriptIndex } from './command-files.ts';

const EXIT_USAGE_LIMIT = 75;
const LONGEST_MESSAGE = 256 * 1024;
const LONGEST_DETAIL = 1000;

const retryAfterSchema = z.object({ retry_after_seconds: z.number().min(0) });

/** Any CLI: the prompt goes in on stdin, and the exit code and the end of stdout say how it went. */
export function commandAgent(name: string, settings: CommandAgentSettings, checkout: string): Agent {
  return {
    name,
    reports: 'nothing',
    probe: async () => probe(name, settings.command, checkout),
    async run(lane) {
      const argv = await withPromptFile(locateFiles(settings.command, lane.workplace.tree, checkout), lane);
      return { end: await runCommand(name, argv, settings.state, lane), usage: UNKNOWN_USAGE };
    },
  };
}

function probe(name: string, command: string[], checkout: string): Login {
  const [program = ''] = command;
  const script = command[scriptIndex(command) ?? -1];
  const refuse = (cause: string): Login => ({
    ok: false,
    problem: `The agent "${name}" cannot run: ${cause}, or correct agents.${name}.command in sluice.yaml.`,
  });
  if (program.includes('/')) {
    const path = resolve(checkout, program);
    if (!existsSync(path)) return refuse(`${path} does not exist. Create it`);
    if ((statSync(path).mode & 0o111) === 0) return refuse(`${path} is not executable. Run chmod +x on it`);
  } else if (!findProgram(program)) return refuse(`"${program}" is not on PATH. Install it`);
  if (script !== undefined && /\.\w+$/.test(script) && !existsSync(resolve(checkout, script))) {
    return refuse(`${resolve(checkout, script)} does not exist. Create it`);
  }
  return { ok: true, account: digestOf(name, ...command), billsApiKey: false };
}

async function withPromptFile(argv: string[], lane: LaneRequest): Promise<string[]> {
  if (!argv.some((word) => word.includes('{prompt_file}'))) return argv;
  const file = await writeLaneFile(lane, 'prompt.md', lane.prompt);
  return argv.map((word) => word.replaceAll('{prompt_file}', () => file));
}

async function runCommand(name: string, argv: string[], state: string[], lane: LaneRequest): Promise<LaneEnd> {
  const logs = {
    stdout: new LineBuffer(LONGEST_LOG_LINE, lane.onLog),
    stderr: new LineBuffer(LONGEST_LOG_LINE, lane.onLog),
  };
  const tails = { stdout: new OutputTail(LONGEST_MESSAGE), stderr: new OutputTail(LONGEST_MESSAGE) };
  const { exitCode } = await lane.runProcess({
    argv,
    env: { ...lane.env, SLUICE_EFFORT: lane.effort, SLUICE_MODEL: lane.model },
    input: lane.prompt,
    signal: lane.signal,
    purpose: { kind: 'agent', state },
    onOutput(text, stream) {
      logs[stream].write(text);
      tails[stream].write(text);
    },
  });
  logs.stdout.end();
  logs.stderr.end();
  if (lane.signal.aborted) return { kind: 'aborted' };

  const message = printable(tails.stdout.text).trim();
  if (exitCode === 0) {
    return {
      kind: 'finished',
      message,
      verdict: lane.duty === 'review' ? readVerdict(trailingJson(message)) : undefined,
    };
  }
  const complaint = printable(tails.stderr.text).trim();
  const lastWords = tail(oneLine(complaint || message), LONGEST_DETAIL);
  const explain = (what: string) => (lastWords ? `${name} ${what}: ${lastWords}` : `${name} ${what}`);
  if (exitCode !== EXIT_USAGE_LIMIT) return { kind: 'failed', detail: explain(`exited with code ${exitCode}`) };
  const wait = retryAfterSchema.safeParse(trailingJson(message) ?? trailingJson(complaint)).data;
  return { kind: 'limited', detail: explain('reached a usage limit'), retryAfterSeconds: wait?.retry_after_seconds };
}
