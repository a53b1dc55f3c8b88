import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { messageOf, UserError } from '#shared/errors';
import { oneLine } from '#shared/text';
import type { ProcessRequest, Workplace } from '../process/process.ts';
import { bubblewrap } from './bubblewrap.ts';
import { findProgram } from './programs.ts';
import { createPolicy, type SandboxOptions } from './policy.ts';
import { seatbelt } from './seatbelt.ts';

export interface Sandbox {
  confine(request: Pick<ProcessRequest, 'argv' | 'purpose'>, workplace: Workplace): Confined;
}

export interface Confined {
  /** The command line that runs the request's own inside the sandbox. */
  argv: string[];
  /** Changes to the inherited environment. undefined removes a variable. */
  env: Record<string, string | undefined>;
  /** How stderr begins when the sandbox could not start the program. */
  complaint: string;
  /** Whether the first process stays as a parent whose death kills the rest at once. */
  staysAsParent: boolean;
}

/** The operating system's sandbox, once it has really run a program. */
export async function createSandbox(options: SandboxOptions): Promise<Sandbox> {
  const backend = process.platform === 'darwin' ? seatbelt : bubblewrap;
  const refusal = (problem: string) =>
    new UserError(
      `The sandbox cannot start: ${problem}. ${backend.advice}, or set \`sandbox: false\` to run unconfined.`,
    );
  const program = findProgram(backend.program);
  if (!program) throw refusal(`${backend.program} is not on PATH`);

  const ownFolder = join(options.home, 'sandbox');
  const trial = join(ownFolder, 'trial');
  mkdirSync(trial, { recursive: true, mode: 0o700 });
  const policyFor = createPolicy(options, ownFolder);
  const sandbox: Sandbox = {
    confine(request, workplace) {
      const policy = policyFor(request, workplace);
      return {
        argv: [program, ...backend.argumentsFor(policy), '--', ...request.argv],
        env: policy.env,
        complaint: `${backend.program}: `,
        staysAsParent: backend.staysAsParent,
      };
    },
  };

  const workplace = { tree: trial, git: trial, temp: trial, readable: [], number: 0 };
  const { argv } = sandbox.confine({ argv: ['/bin/sh', '-c', ':'], purpose: { kind: 'validation' } }, workplace);
  await promisify(execFile)(program, argv.slice(1), { cwd: trial, env: {} }).catch((error: unknown) => {
    // The first line repeats the whole command.
    throw refusal(
      oneLine(messageOf(error).replace(/^Command failed: [^]*? -- \/bin\/sh -c :/, '')) || `${program} failed`,
    );
  });
  return sandbox;
}
