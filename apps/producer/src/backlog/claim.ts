import { posix } from 'node:path';
import { labelledValues } from './labelled-lines.ts';

/** The paths on a text's `Files:` lines, without the remarks that people put between them. */
export const pathsOnFilesLines = (text: string): string[] => labelledValues(text, /files/i).flatMap(pathsIn);

export const normalisePath = (path: string): string =>
  posix.normalize(
    path
      .replaceAll('`', '')
      .trim()
      .replace(/\\(?=\w)/g, '/'),
  );

export const isOutsideRepository = (path: string): boolean => /^(?:\.\.(?:\/|$)|~?\/|[A-Za-z]:\/)/.test(path);

/** A code span, a link, or a run of characters in which braces may hold commas. */
const WORD = /`[^`]+`|\[[^[\]]+\]\([^()\s]+\)|(?:\{[^{}\s]*\}|[^\s,;`，、])+|[,;，、]/g;

/** A plain list of paths, such as "a.ts, src/{b,c}.ts", in which a path may hold spaces. */
export const splitPaths = (list: string): string[] =>
  (list.match(/(?:\{[^{}]*\}|[^,\n])+/g) ?? []).filter((path) => path.trim());

const NO_PATH = /^(?:none|n\/a|tbd|todo|all|any|various|multiple|etc|e\.g|i\.e|\d+|[-–—.…]*)$|:\/\//i;
const SURELY_PATH = /[^\s/]\/|\.[A-Za-z*{]|\*|^(?:[A-Z][a-z]+file|LICENSE)$/;
/** "Create: a.ts", "new a.ts" */
const ACTION = /^(?:[*_]*[A-Za-z ]{1,20}(?:[*_]*:|:[*_]+)|new|create|add|modify|edit|update|delete|only)\s+/i;

function pathsIn(value: string): string[] {
  // "app/(shop)/page.tsx" is a path; "a.ts (new)" has a remark.
  const withoutRemarks = value.replace(/(?<=^|[\s`])\((?:[^()]|\([^()]*\))*\)(?!\/)/g, '').replace(ACTION, '');
  const [firstSentence = ''] = withoutRemarks.split(/\.\s+(?=\p{Lu})/u);
  const words: string[] = firstSentence.match(WORD) ?? [];
  const paths = words.map((word, index) => {
    const path = undecorated(word);
    const standsAlone = isSeparator(words[index - 1]) && isSeparator(words[index + 1]);
    return !isSeparator(word) && !NO_PATH.test(path) && (standsAlone || SURELY_PATH.test(path)) ? path : undefined;
  });
  // "Files: any that need lint/type fixes" is a sentence, not a list.
  return paths[0] === undefined ? [] : paths.filter((path) => path !== undefined);
}

const isSeparator = (word: string | undefined) => word === undefined || /^(?:[,;，、]|and)$/.test(word);

/** Without its link, emphasis, quotes, full stop and line numbers. */
const undecorated = (word: string): string =>
  word
    .replace(/^\[(.+)\]\(.+\)$/, '$1')
    .replace(/^\*\*([^*/].*[^*/])\*\*$/, '$1')
    .replace(/^[`"']+|[`"'.:]{1,4}$/g, '')
    .replace(/(?::\d+(?:[-–,]\d+)*|#L\d+(?:-L\d+)?)$/, '');
