import { COLLECTION_STYLE, EVENT_ID, type Event, getScalarValue, SCALAR_STYLE, type ScalarEvent } from 'js-yaml';
import type { SourceText, Splice } from '../source-text.ts';
import type { Place } from './data.ts';

/** A node is the index of its first event. The document's own event is 0. */
const ROOT = 1;

/** The places of the items of the list at a path, or the one place of the mapping that is there. */
export function yamlPlaces(file: SourceText, events: Event[], path: string[]): Place[] {
  let node: number | undefined = ROOT;
  for (const name of path) {
    node = pairsOf(events, node).find(({ key }) => getScalarValue(file.text, key) === name)?.node;
    if (node === undefined) return [];
  }
  const items = events[node]?.type === EVENT_ID.MAPPING ? [node] : childrenOf(events, node);
  return items.map((item) => ({
    offset: offsetOf(events[item]),
    set: (key, value) => setKey(file, events, item, key, scalarOf(value)),
  }));
}

/** A status may be any word that the user has configured. */
const scalarOf = (value: string | boolean) =>
  /^[\p{L}\p{N}\p{So}][^:#,'"[\]{}]*$/u.test(String(value)) ? String(value) : JSON.stringify(value);

function setKey(file: SourceText, events: Event[], mapping: number, name: string, text: string): Splice {
  const pairs = pairsOf(events, mapping);
  const insert = (start: number, inserted: string) => ({ file, start, end: start, text: inserted });
  const own = pairs.find(({ key }) => getScalarValue(file.text, key) === name);
  if (own) {
    const value = events[own.node];
    if (value?.type === EVENT_ID.ALIAS) return { file, start: value.anchorStart - 1, end: value.anchorEnd, text };
    if (isInline(value)) {
      const quotes = text.startsWith('"') && value.style !== SCALAR_STYLE.PLAIN ? 1 : 0;
      return { file, start: value.valueStart - quotes, end: value.valueEnd + quotes, text };
    }
    return insert(file.text.indexOf(':', own.key.valueEnd) + 1, ` ${text}`);
  }

  const event = events[mapping];
  const start = offsetOf(event);
  if (event?.type !== EVENT_ID.MAPPING) throw file.errorAt(start, 'write this task in place, not as an alias.');
  if (event.style === COLLECTION_STYLE.FLOW) return insert(start + 1, `${name}: ${text}, `);
  const newLine = `\n${' '.repeat(start - file.startOfLine(file.lineAt(start)))}`;
  const last = pairs.map(({ node }) => events[node]).findLast(isInline);
  if (!last) return insert(start, `${name}: ${text}${newLine}`);
  const lineEnd = file.text.indexOf('\n', last.valueEnd);
  return insert(lineEnd === -1 ? file.text.length : lineEnd, `${newLine}${name}: ${text}`);
}

const isInline = (event: Event | undefined): event is ScalarEvent =>
  event?.type === EVENT_ID.SCALAR &&
  event.valueStart !== -1 &&
  event.style !== SCALAR_STYLE.LITERAL_BLOCK &&
  event.style !== SCALAR_STYLE.FOLDED_BLOCK;

function offsetOf(event: Event | undefined): number {
  if (event?.type === EVENT_ID.SCALAR) return event.valueStart;
  if (event?.type === EVENT_ID.ALIAS) return event.anchorStart;
  return event && 'start' in event ? event.start : 0;
}

function pairsOf(events: Event[], mapping: number): { key: ScalarEvent; node: number }[] {
  const children = childrenOf(events, mapping);
  return children.flatMap((node, index) => {
    const key = events[children[index - 1] ?? 0];
    return index % 2 === 1 && key?.type === EVENT_ID.SCALAR ? { key, node } : [];
  });
}

function childrenOf(events: Event[], parent: number): number[] {
  const children: number[] = [];
  for (let node = parent + 1, depth = depthChange(events[parent]); depth > 0; node++) {
    if (depth === 1 && events[node]?.type !== EVENT_ID.POP) children.push(node);
    depth += depthChange(events[node]);
  }
  return children;
}

function depthChange(event: Event | undefined): number {
  if (!event || event.type === EVENT_ID.POP) return -1;
  return event.type === EVENT_ID.MAPPING || event.type === EVENT_ID.SEQUENCE ? 1 : 0;
}
