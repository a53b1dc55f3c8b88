import type { ProcessRequest, Workplace } from '../process/process.ts';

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
