import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { hasCode, messageOf } from '#shared/errors';
import type { Confined } from '../sandbox/sandbox.ts';
import { environmentFor, virtualenvOf } from './environment.ts';
import { MARKS, withInheritedMarks } from './marks.ts';
import type { ProcessRequest, Workplace } from './process.ts';
import { openInput, openPipe, type Pipe } from './stdio.ts';

export interface Launch {
  request: ProcessRequest;
  workplace: Workplace;
  mark: string;
  confined: Confined | undefined;
}

export interface Running {
  child: ChildProcess;
  stdout: Readable | null;
  stderr: Readable | null;
}

/** Starts the program as the leader of a new session, with no terminal. Rejects with a reason fit for people. */
export async function launch({ request, workplace, mark, confined }: Launch): Promise<Running> {
  const [program = '', ...args] = (confined ?? request).argv;
  const { kind } = request.purpose;
  // An agent keeps the worker's programs, and `setup` is what makes the virtualenv.
  const virtualenv = kind === 'validation' ? virtualenvOf(workplace.tree) : undefined;
  const env = {
    ...environmentFor(kind, { ...confined?.env, ...virtualenv, TMPDIR: workplace.temp, ...request.env }),
    PWD: workplace.tree,
    SLUICE_SLOT: String(workplace.number),
    [MARKS]: withInheritedMarks(mark),
  };
  let input: number | undefined;
  const pipes: Pipe[] = [];
  try {
    input = openInput(request.input);
    if (process.platform === 'linux') while (pipes.length < 2) pipes.push(openPipe());
    const [out, err] = pipes;
    const child = spawn(program, args, {
      cwd: workplace.tree,
      env,
      detached: true,
      stdio: [input, out?.writeEnd ?? 'pipe', err?.writeEnd ?? 'pipe'],
    });
    // Without a pid, 'error' is on its way, and this rejects with it.
    if (child.pid === undefined) await once(child, 'spawn');
    return { child, stdout: out?.reader ?? child.stdout, stderr: err?.reader ?? child.stderr };
  } catch (error) {
    for (const { reader } of pipes) reader.destroy();
    throw new Error(`Cannot start ${program}: ${reasonFor(error, workplace)}`, { cause: error });
  } finally {
    if (input !== undefined) closeSync(input);
    for (const { writeEnd } of pipes) closeSync(writeEnd);
  }
}

function reasonFor(error: unknown, { tree }: Workplace): string {
  if (!messageOf(error).startsWith('spawn')) return messageOf(error);
  if (hasCode(error, 'ENOENT')) return existsSync(tree) ? 'no such program' : `the folder ${tree} is gone`;
  if (hasCode(error, 'EACCES')) return 'it is not executable';
  if (hasCode(error, 'E2BIG')) return 'its arguments or environment are too long';
  return messageOf(error);
}
