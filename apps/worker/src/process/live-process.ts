/** A process that can still run: not a zombie. */
export interface LiveProcess {
  pid: number;
  parent: number;
  session: number;
  /** undefined while it is in the middle of an exec, when its environment cannot be read yet. */
  marks: string[] | undefined;
}
