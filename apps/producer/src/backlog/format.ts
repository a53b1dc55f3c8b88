import type { BacklogFiles, Task } from './backlog.ts';
import type { Splice } from './source-text.ts';

/** One kind of backlog. `Input` is its parsed syntax: a Markdown outline, YAML or JSON data, a folder. */
export interface Format<Input> {
  name: string;
  recognises(input: Input): boolean;
  read(input: Input, options: ReadOptions): Draft[] | Promise<Draft[]>;
}

export interface ReadOptions {
  files: BacklogFiles;
  tag?: string | undefined;
  /** Whether the tasks are read to be marked rather than run. */
  isMarking?: boolean;
  warn: (message: string) => void;
}

/** A task as its format sees it. Without an `id`, it gets one from its title. */
export interface Draft
  extends Pick<Task, 'title' | 'body' | 'identity' | 'status' | 'location'>,
    Partial<Pick<Task, 'id' | 'context' | 'dependsOn' | 'after' | 'stage' | 'priority' | 'claim' | 'validate'>> {
  /** Tasks that share a chain run one after the other. */
  chain?: object;
  /** The headings above it, which tell two tasks with the same text apart. */
  place?: string;
  /** The text in which a `Files:` line counts, if that is not the body. */
  prose?: string;
  /** The changes that mark it done. */
  mark(): Splice[];
}

export interface Reading {
  format: string;
  paths: string[];
  drafts: Draft[];
  warnings: string[];
}
