import type { Clone } from './clone.ts';

/** "mode id", or undefined where the tree has no such name. */
type Entry = string | undefined;
type Change = { before: Entry; after: Entry };
/** By a folder's path with its last slash, and then by name. */
type Changes = Map<string, Map<string, Change>>;

const FOLDER = '040000';
const EMPTY_TREE = {
  sha1: '4b825dc642cb6eb9a060e54bf8d69288fbee4904',
  sha256: '6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321',
};

/** The entries of the latest merged trees, onto which the next merge goes. An id names the same ones in any clone. */
const listings = new Map<string, ReadonlyMap<string, Entry>>();
const LISTINGS_REMEMBERED = 100;

/**
 * The merge of two trees that changed different files, from git's running batch processes. This is the usual case, and
 * `git merge-tree` costs a new process for each. Gives undefined wherever there is anything to decide.
 */
export async function joinTrees(clone: Clone, base: string, ours: string, theirs: string): Promise<string | undefined> {
  if (base === ours) return theirs;
  if (base === theirs) return ours;
  return joinFolder(clone, changesByFolder(await clone.compareEntries(base, theirs, 'deep')), '', ours);
}

async function joinFolder(clone: Clone, changes: Changes, folder: string, ours: string): Promise<string | undefined> {
  const entries = new Map(listings.get(ours) ?? (await list(clone, ours)));
  for (const [name, { before, after }] of changes.get(folder) ?? []) {
    const our = entries.get(name);
    // Both may have made the same new folder.
    const isFolderInAll = (before === undefined || folderOf(before)) && folderOf(after);
    const inside = our !== before && isFolderInAll ? folderOf(our) : undefined;
    const joined = inside && (await joinFolder(clone, changes, `${folder}${name}/`, inside));
    if (our !== before && !joined) return undefined;
    entries.set(name, joined ? `${FOLDER} ${joined}` : after);
  }
  const lines = [...entries].flatMap(([name, entry]) =>
    entry ? [`${entry.replace(' ', ` ${typeOf(entry)} `)}\t${name}`] : [],
  );
  if (lines.length === 0) return undefined;
  const tree = await clone.makeTree(lines);
  if (listings.size >= LISTINGS_REMEMBERED) listings.clear();
  listings.set(tree, entries);
  return tree;
}

const folderOf = (entry: Entry) => (entry?.startsWith(FOLDER) ? entry.slice(FOLDER.length + 1) : undefined);

const typeOf = (entry: string) => (entry.startsWith(FOLDER) ? 'tree' : entry.startsWith('160000') ? 'commit' : 'blob');

async function list(clone: Clone, tree: string): Promise<[string, Entry][]> {
  const empty = tree.length === 40 ? EMPTY_TREE.sha1 : EMPTY_TREE.sha256;
  const added = changesByFolder(await clone.compareEntries(empty, tree, 'top')).get('') ?? [];
  return [...added].map(([name, { after }]) => [name, after]);
}

/** A file that became a folder, or the reverse, comes as two changes of one name, which are joined here. */
function changesByFolder(rawDiff: string): Changes {
  const fields = rawDiff.split('\0');
  const entry = (mode = '', id = '') => (mode === '000000' ? undefined : `${mode} ${id}`);
  const changes: Changes = new Map();
  for (let at = 0; at + 1 < fields.length; at += 2) {
    const [oldMode, newMode, oldId, newId] = (fields[at] ?? '').slice(1).split(' ');
    const path = fields[at + 1] ?? '';
    const folder = path.slice(0, path.lastIndexOf('/') + 1);
    const name = path.slice(folder.length);
    const inFolder = changes.get(folder) ?? new Map<string, Change>();
    const { before = entry(oldMode, oldId), after = entry(newMode, newId) } = inFolder.get(name) ?? {};
    changes.set(folder, inFolder.set(name, { before, after }));
  }
  return changes;
}
