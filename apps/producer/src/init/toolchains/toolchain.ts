/** The committed files of a folder that may hold a project. */
export interface Folder {
  files: string[];
  has(name: string): boolean;
  /** Empty if there is no such file. */
  read(name: string): string;
}

/** The settings of the same names. */
export interface Recipe {
  setup: string[];
  validate: string[];
  keep: string[];
}

/** undefined if the folder holds no project of its kind. */
export type Toolchain = (folder: Folder) => Recipe | undefined;
