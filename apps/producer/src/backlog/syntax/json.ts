// The package's main file is UMD, which cannot be bundled.
import { parseTree, printParseErrorCode, visit } from 'jsonc-parser/lib/esm/main.js';
import { MAX_DEPTH, nestedTooDeep } from '../limits.ts';
import type { SourceText, Splice } from '../source-text.ts';
import type { DataFile, Place } from './data.ts';

export function parseJson(file: SourceText): DataFile {
  const value = parseValue(file, 0, file.text.length);
  let places: Map<string, Place[]> | undefined;
  return {
    file,
    value,
    placesAt(path) {
      places ??= findPlaces(file);
      return places.get(JSON.stringify(path)) ?? [];
    },
  };
}

/** JSON Lines, as a list with one item per line. */
export function parseJsonLines(file: SourceText): DataFile {
  const lines = [...file.text.matchAll(/\S[^\n]*/g)].map(({ index, 0: line }) => [index, index + line.length] as const);
  return {
    file,
    value: lines.map(([start, end]) => parseValue(file, start, end)),
    placesAt: () => lines.map(([start, end]) => placeOf(file, start, end)),
  };
}

/** JSON.parse is the fast parser, and the other one can say where a mistake is. */
function parseValue(file: SourceText, start: number, end: number): unknown {
  const text = file.text.slice(start, end);
  refuseDeepNesting(file, text, start);
  try {
    return JSON.parse(text);
  } catch {
    const onError = (code: Parameters<typeof printParseErrorCode>[0], offset: number) => {
      const reason = printParseErrorCode(code).replace(/(?<=.)[A-Z](?=[a-z])/g, ' $&');
      throw file.errorAt(start + offset, `this is not valid JSON: ${reason.toLowerCase()}.`);
    };
    visit(text, { onError }, { disallowComments: true });
    throw file.errorAt(start, 'this is not valid JSON.');
  }
}

function refuseDeepNesting(file: SourceText, text: string, start: number): void {
  const upToBracket = /(?:[^"[\]{}]+|"[^"\\]*(?:\\.[^"\\]*)*"){0,1000}([[\]{}]?)/y;
  for (let depth = 0, match = upToBracket.exec(text); match?.[0]; match = upToBracket.exec(text)) {
    if (match[1]) depth += '[{'.includes(match[1]) ? 1 : -1;
    if (depth > MAX_DEPTH) throw nestedTooDeep(file.locate(file.lineAt(start + upToBracket.lastIndex)));
  }
}

/** The places of every list's items, by the list's path. Lists inside items are not looked into. */
function findPlaces(file: SourceText): Map<string, Place[]> {
  const lists = new Map<string, Place[]>();
  let list: Place[] | undefined;
  let itemStart: number | undefined;
  const begin = (offset: number) => {
    itemStart = offset;
    return false;
  };
  const end = (offset: number) => {
    if (itemStart === undefined) list = undefined;
    else list?.push(placeOf(file, itemStart, offset + 1));
    itemStart = undefined;
  };
  visit(file.text, {
    onObjectBegin: (offset) => !list || begin(offset),
    onArrayBegin(offset, _length, _line, _column, path) {
      if (list) return begin(offset);
      list = [];
      lists.set(JSON.stringify(path()), list);
      return true;
    },
    onLiteralValue: (_value, offset, length) => void list?.push(placeOf(file, offset, offset + length)),
    onObjectEnd: end,
    onArrayEnd: end,
  });
  return lists;
}

const placeOf = (file: SourceText, start: number, end: number): Place => ({
  offset: start,
  set: (key, value) => setKey(file, start, end, key, JSON.stringify(value)),
});

function setKey(file: SourceText, start: number, end: number, name: string, text: string): Splice {
  const object = file.text.slice(start, end);
  const properties = parseTree(object)?.children ?? [];
  const own = properties.findLast((property) => property.children?.[0]?.value === name)?.children?.[1];
  if (own) return { file, start: start + own.offset, end: start + own.offset + own.length, text };
  // A new key is laid out like the ones that are there.
  const [, indent = '', colon = ':'] = /^\{(\s*)"[^"]*"(\s*:\s*)/.exec(object) ?? [];
  const afterLast = start + object.slice(0, -1).trimEnd().length;
  return { file, start: afterLast, end: afterLast, text: `,${indent}"${name}"${colon}${text}` };
}
