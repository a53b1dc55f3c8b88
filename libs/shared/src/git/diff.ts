export interface FileChange {
  path: string;
  /** The old path of a renamed file. */
  from?: string;
  deleted: boolean;
  /** Whether the path now names a commit of another repository. */
  gitlink: boolean;
  patch: string;
  addedText: string;
}

export const pathsOf = (changes: readonly FileChange[]): string[] =>
  changes.flatMap((change) => (change.from === undefined ? [change.path] : [change.from, change.path]));

/** Reads `git diff-tree -z --raw`, with or without the patch that follows it. */
export function parseDiff(output: string): FileChange[] {
  const changes: FileChange[] = [];
  let at = 0;
  const nextField = () => {
    const end = output.indexOf('\0', at);
    const field = output.slice(at, end);
    at = end + 1;
    return field;
  };
  while (output[at] === ':') {
    const [, mode, , , status = ''] = nextField().split(' ');
    const from = status.startsWith('R') ? nextField() : undefined;
    const path = nextField();
    changes.push({ path, from, deleted: status === 'D', gitlink: mode === '160000', patch: '', addedText: '' });
  }
  const patches = splitPatch(output.slice(at + 1));
  return changes.map((change, index) => {
    const patch = patches[index] ?? '';
    return { ...change, patch, addedText: addedLines(patch) };
  });
}

/** One patch per path. git prints two under the same header when a file changes its type. */
function splitPatch(text: string): string[] {
  const patches: string[] = [];
  let previousHeader: string | undefined;
  // Not /^/m, which also matches after a carriage return inside a file.
  for (const section of text.split(/(?<=\n)(?=diff --git )/)) {
    const header = section.slice(0, section.indexOf('\n'));
    patches.push(header === previousHeader ? `${patches.pop()}${section}` : section);
    previousHeader = header;
  }
  return patches;
}

function addedLines(patch: string): string {
  const added: string[] = [];
  let inHunk = false;
  for (const line of patch.split('\n')) {
    if (line.startsWith('diff --git ')) inHunk = false;
    else if (line.startsWith('@@')) inHunk = true;
    else if (inHunk && line.startsWith('+')) added.push(line.slice(1));
  }
  return added.join('\n');
}
