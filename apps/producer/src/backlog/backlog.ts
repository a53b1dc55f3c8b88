/** One item of a backlog, whatever its format. */
export interface Task {
  id: string;
  title: string;
  /** All else that its author wrote about it, as Markdown: description, criteria, subtasks, unknown keys. */
  body: string;
  /** What the backlog says around it. Tasks share one string, so that memory stays linear. */
  context: string;
  /** The text that makes it this task. Marking it, or editing its neighbours, does not change it. */
  identity: string;
  status: { state: 'open' } | { state: 'done' } | { state: 'held'; why: string };
  /** Dependencies that the author stated. Each is the id of a task in this backlog. */
  dependsOn: string[];
  /** Tasks that come first only by the format's conventions. `order: any` drops them. */
  after: string[];
  /** By the format's conventions, it waits for every task of a lower stage. `order: any` drops it. */
  stage?: { index: number; name: string };
  /** Lower goes first. */
  priority?: number;
  /** The paths that it may change, relative to the repository. Empty means that it states none. */
  claim: string[];
  /** Its own validation commands, as written. */
  validate: string[];
  /** Where it stands, for messages: "tasks.yaml:12". */
  location: string;
}

export interface Backlog {
  /** The path relative to the repository (absolute if it is outside), or "github:<label>". */
  source: string;
  format: string;
  /** The files and folders of the repository that hold it. An agent's edits to them are dropped. */
  paths: string[];
  /** In file order. Ids are unique in any letter case. Dependencies exist, but may still form a loop. */
  tasks: Task[];
  warnings: string[];
}

/** Where a backlog's files are read from: the user's checkout, or a commit. Paths are like `Backlog.source`. */
export interface BacklogFiles {
  /** undefined if there is no such file. */
  read(path: string): Promise<Buffer | undefined>;
  /** The names directly inside a folder; undefined if there is no such folder. */
  list(folder: string): Promise<string[] | undefined>;
}

/** A file's whole new content. */
export interface FileEdit {
  path: string;
  content: Buffer;
}
