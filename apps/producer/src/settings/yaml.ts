import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { messageOf, UserError } from '#shared/errors';
import { isMapping } from './coerce.ts';
import { type KeyPath, safeToShow } from './problems.ts';

export type SettingsFile = { values: Record<string, unknown>; locate(path: KeyPath): string };

const MOST_ALIASES = 100;

export function parseSettingsYaml(name: string, source: string): SettingsFile {
  // The library does not take a lone CR for a line break, so a comment would swallow the whole file.
  const text = source.replace(/\r(?!\n)/g, '\n');
  const lineCounter = new LineCounter();
  const at = (offset = 0) => `${name}:${lineCounter.linePos(offset).line}`;
  const refuse = (offset: number | undefined, cause: string) => new UserError(`${at(offset)}: ${safeToShow(cause)}`);

  const document = parseDocument(text, {
    // Numbers stay text until the settings schema asks for one, so that the task id 1.10 does not become 1.1.
    schema: 'failsafe',
    customTags: ['null', 'bool'],
    merge: true,
    lineCounter,
    // Pretty errors quote the line, which can hold a password.
    prettyErrors: false,
    logLevel: 'error',
  });
  const pasted = /^[^#\n\u00a0]*\u00a0/m.exec(text);
  if (pasted)
    throw refuse(pasted.index, 'this line has a no-break space, as text from a web page can. Use a plain one.');
  const [problem] = [...document.errors, ...document.warnings];
  if (problem) throw refuse(problem.pos[0], `${ADVICE[problem.code] ?? `not valid YAML: ${problem.message}`}.`);
  let aliases = 0;
  visit(document, {
    // YAML takes a lone "!" for a tag and drops it, which would turn the command "! grep x" into its opposite.
    Scalar(_, scalar) {
      if (scalar.tag === '!') throw refuse(scalar.range?.[0], `${ADVICE.TAG_RESOLVE_FAILED}.`);
    },
    Alias(_, alias) {
      if (++aliases > MOST_ALIASES)
        throw refuse(alias.range?.[0], `more than ${MOST_ALIASES} aliases. Write the values out.`);
      if (!alias.resolve(document)) throw refuse(alias.range?.[0], 'put a value that starts with * in quotes.');
    },
  });

  let values: unknown;
  try {
    values = document.toJS({ maxAliasCount: MOST_ALIASES }) ?? {};
  } catch (error) {
    throw new UserError(`${name}: cannot expand its aliases: ${safeToShow(messageOf(error))}. Write the values out.`);
  }
  if (!isMapping(values)) throw refuse(document.contents?.range[0], 'expected settings, as lines of "key: value".');

  /** The line of the deepest part of the path that is written in the file. */
  function locate(path: KeyPath): string {
    const parent = document.getIn(path.slice(0, -1), true);
    const last = path.at(-1);
    let node: unknown;
    if (isMap(parent)) node = parent.items.find(({ key }) => isScalar(key) && key.source === last)?.key;
    if (isSeq(parent)) node = parent.items.filter((item) => !isScalar(item) || item.value !== null)[Number(last)];
    if (isNode(node)) return at(node.range?.[0]);
    return path.length > 1 ? locate(path.slice(0, -1)) : name;
  }
  return { values, locate };
}

const ADVICE: Record<string, string> = {
  MULTIPLE_DOCS: 'a second YAML document starts here. Remove the "---"',
  DUPLICATE_KEY: 'this key is set twice. Keep one',
  TAB_AS_INDENT: 'YAML does not allow a tab here. Indent with spaces',
  TAG_RESOLVE_FAILED: 'put a value that starts with ! in quotes',
  BLOCK_AS_IMPLICIT_KEY: 'not valid YAML. Check the indentation, and put a value that holds ": " in quotes',
};
