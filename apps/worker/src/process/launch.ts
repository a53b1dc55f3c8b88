import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { hasCode, messageOf } from '#shared/errors';
import type { Confined } from '../sandbox/sandbox.ts';
import { environmentFor } from './environment.ts';
import { MARKS, withInheritedMarks } from './marks.ts';
import type { ProcessRequest, Workplace } from './process.ts';

export interface Launch {
  request: ProcessRequest;
  workplace: Workplace;
  mark: string;
  confined: Confined | undefined;
}

/** Starts the program as the leader of a new session, with no terminal. Rejects with a reason fit for people. */
export async function launch({ request, workplace, mark, confined }: Launch): Promise<ChildProcessWithoutNullStreams> {
  const [program = '', ...args] = (confined ?? request).argv;
  const env = {
    ...environmentFor(request.purpose.kind, { ...confined?.env, TMPDIR: workplace.temp, ...request.env }),
    PWD: workplace.tree,
    SLUICE_SLOT: String(workplace.number),
    [MARKS]: withInheritedMarks(mark),
  };
  try {
    const child = spawn(program, args, { cwd: workplace.tree, env, detached: true });
    // Without a pid, 'error' is on its way, and this rejects with it.
    if (child.pid === undefined) await once(child, 'spawn');
    // A program need not read its input.
    child.stdin.on('error', () => {}).end(request.input);
    return child;
  } catch (error) {
    throw new Error(`Cannot start ${program}: ${reasonFor(error, workplace)}`, { cause: error });
  }
}

function reasonFor(error: unknown, { tree }: Workplace): string {
  if (hasCode(error, 'ENOENT')) return existsSync(tree) ? 'no such program' : `the folder ${tree} is gone`;
  if (hasCode(error, 'EACCES')) return 'it is not executable';
  if (hasCode(error, 'E2BIG')) return 'its arguments or environment are too long';
  return messageOf(error);
}
