/** A program to run in a slot. Whatever it starts ends with it. */
export interface ProcessRequest {
  argv: string[];
  /** Added to the worker's environment, from which the Redis URL is always removed. undefined removes a variable. */
  env?: Record<string, string | undefined>;
  /** All of its stdin. */
  input?: string;
  /** Aborting ends the whole process tree; the promise still resolves, once nothing is left. */
  signal: AbortSignal;
  /** What it is decides what it is trusted with: only an agent gets agent keys and its own state. */
  purpose:
    | {
        kind: 'agent';
        state: string[];
        /** Paths inside `state` that stay read-only, such as settings that name programs to run. */
        frozen?: string[];
        /** Runs outside the sandbox. Only for omc, which the user has to acknowledge. */
        unconfined?: boolean;
      }
    | { kind: 'setup' }
    | { kind: 'validation' };
  onOutput: (text: string, stream: 'stdout' | 'stderr') => void;
}

export interface ProcessResult {
  /** 128 + n after signal n; 127 if the program could not be started, with the reason on stderr. */
  exitCode: number;
}

export type RunProcess = (request: ProcessRequest) => Promise<ProcessResult>;

/** The parts of a slot that a process sees. */
export interface Workplace {
  /** The working directory. */
  tree: string;
  /** The lane's own git directory, which `tree/.git` points to. Writable. */
  git: string;
  /** Writable, and emptied between tasks. */
  temp: string;
  /** Paths inside Sluice's home that must stay readable, such as the clone's objects. */
  readable: string[];
  /** SLUICE_SLOT */
  number: number;
}
