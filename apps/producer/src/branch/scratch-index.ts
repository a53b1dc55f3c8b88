import { rmSync } from 'node:fs';
import type { Clone } from '#shared/git/clone';

/** The tree that results when `change` works on an index of a commit. */
export function withScratchIndex(
  clone: Clone,
  commit: string,
  change: (env: Record<string, string>) => Promise<unknown>,
): Promise<string> {
  return clone.withScratchFile('', async (path) => {
    // git takes a missing index for an empty one, but not an empty file.
    rmSync(path);
    const env = { GIT_INDEX_FILE: path };
    await clone.git.run(['read-tree', commit], { env });
    await change(env);
    return clone.git.text(['write-tree'], { env });
  });
}
