import type { Clone } from './clone.ts';

/** "mode id", or undefined where the tree has no such name. */
type Entry = string | undefined;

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
  const empty = base.length === 40 ? EMPTY_TREE.sha1 : EMPTY_TREE.sha256;
  const entries = new Map(
    listings.get(ours) ?? (await compare(clone, empty, ours)).map(({ name, after }) => [name, after]),
  );

  for (const { name, before, after } of await compare(clone, base, theirs)) {
    const our = entries.get(name);
    // Both may have made the same new folder.
    const [from, one, other] = [before === undefined ? empty : folderOf(before), folderOf(our), folderOf(after)];
    const joined = our !== before && from && one && other ? await joinTrees(clone, from, one, other) : undefined;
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

/** A file that became a folder, or the reverse, comes as two changes of one name, which are joined here. */
async function compare(
  clone: Clone,
  from: string,
  to: string,
): Promise<{ name: string; before: Entry; after: Entry }[]> {
  const fields = (await clone.compareEntries(from, to)).split('\0');
  const changes = new Map<string, { name: string; before: Entry; after: Entry }>();
  for (let at = 0; at + 1 < fields.length; at += 2) {
    const [oldMode, newMode, oldId, newId] = (fields[at] ?? '').slice(1).split(' ');
    const name = fields[at + 1] ?? '';
    const known = changes.get(name);
    const entry = (mode = '', id = '') => (mode === '000000' ? undefined : `${mode} ${id}`);
    changes.set(name, {
      name,
      before: known?.before ?? entry(oldMode, oldId),
      after: known?.after ?? entry(newMode, newId),
    });
  }
  return [...changes.values()];
}
