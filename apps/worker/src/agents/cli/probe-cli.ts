import { execFile } from 'node:child_process';
import { environmentFor } from '../../process/environment.ts';
import { findProgram } from '../../sandbox/programs.ts';
import type { Login } from '../agent.ts';
import { detailOf } from './run-cli.ts';

const TIMEOUT_SECONDS = 30;

export interface LoginQuestion {
  argv: [string, ...string[]];
  npmPackage: string;
  /** undefined if the answer makes no sense. */
  read(answer: { succeeded: boolean; stdout: string; stderr: string }): Login | undefined;
}

/** Asks a CLI about its login. Anything but a clear yes is a no. */
export async function probeCli(question: LoginQuestion): Promise<Login> {
  const [name, ...args] = question.argv;
  const install = `npm install -g ${question.npmPackage}`;
  const program = findProgram(name);
  if (!program) return { ok: false, problem: `${name} is not installed. Install it with: ${install}` };

  const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  // From the root, so that no project's settings are read.
  const options = { cwd: '/', env: environmentFor('agent', {}), signal };
  const answer = await new Promise<Parameters<LoginQuestion['read']>[0]>((resolve) => {
    const child = execFile(program, args, options, (error, stdout, stderr) =>
      resolve({ succeeded: !error, stdout, stderr }),
    );
    child.stdin?.end();
  });

  const asked = `"${question.argv.join(' ')}"`;
  if (signal.aborted)
    return { ok: false, problem: `${asked} gave no answer in ${TIMEOUT_SECONDS} s. Run it to see why.` };
  const said = detailOf(answer.stderr || answer.stdout) || 'it printed nothing';
  return question.read(answer) ?? { ok: false, problem: `${asked} failed: ${said}. Mend that, or run: ${install}` };
}
