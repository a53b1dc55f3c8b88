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

function pathsIn(value: string): string[] {
  // "app/(shop)/page.tsx" is a path; "a.ts (new)" has a remark.
  const withoutRemarks = value.replace(/(?<=^|[\s`])\((?:[^()]|\([^()]*\))*\)(?!\/)/g, '');
  const [firstSentence = ''] = withoutRemarks.split(/\.\s+(?=\p{Lu})/u);
  const words: string[] = firstSentence.match(WORD) ?? [];
  const isEdge = (word: string | undefined) => word === undefined || /^(?:[,;，、]|and)$/.test(word);
  return words.flatMap((word, index) => {
    const path = word
      .replace(/^\[(.+)\]\(.+\)$/, '$1')
      .replace(/^\*\*([^*/].*[^*/])\*\*$/, '$1')
      .replace(/^[`"']+|(?<=[^.])[`"'.:]+$/g, '')
      .replace(/(?::\d+(?:[-–,]\d+)*|#L\d+(?:-L\d+)?)$/, '');
    if (
      isEdge(word) ||
      /^(?:none|n\/a|tbd|todo|all|any|various|multiple|etc|e\.g|i\.e|\d+|[-–—.…]+)$|:\/\//i.test(path)
    )
      return [];
    const standsAlone = isEdge(words[index - 1]) && isEdge(words[index + 1]);
    return standsAlone || /[^\s/]\/|\.[A-Za-z*{]|\*|^(?:[A-Z][a-z]+file|LICENSE)$/.test(path) ? [path] : [];
  });
}
