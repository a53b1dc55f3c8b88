import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The path of a file in this package's dist/, the same whether the caller is bundled or runs from source. */
export function distFile(name: string): string {
  let folder = import.meta.dirname;
  while (!existsSync(join(folder, 'package.json'))) folder = dirname(folder);
  return join(folder, 'dist', name);
}
