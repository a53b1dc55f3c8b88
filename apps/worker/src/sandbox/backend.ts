import type { Policy } from './policy.ts';

/** One operating system's way to enforce a policy. */
export interface Backend {
  program: string;
  /** What to do when it does not work. */
  advice: string;
  staysAsParent: boolean;
  argumentsFor(policy: Policy): string[];
}
