import { parse } from 'shell-quote';
import type { RunSettings } from '#shared/settings/schema';
import { head, oneLine, shellWord } from '#shared/text';

/** A task's own commands, sorted by what Sluice may do with them. */
export interface SortedCommands {
  allowed: string[][];
  /** They go in the prompt only. */
  advice: string[];
  needShell: string[];
  refused: string[][];
}

export function commandSorter(settings: RunSettings): (lines: readonly string[]) => SortedCommands {
  const prefixes = [...settings.allow_commands, ...settings.validate]
    .map(wordsOf)
    .filter((words) => words !== undefined);
  const isAllowed = (words: string[]) =>
    prefixes.some((prefix) => prefix.every((word, index) => words[index] === word));
  return (lines) => {
    const sorted: SortedCommands = { allowed: [], advice: [], needShell: [], refused: [] };
    for (const line of lines.filter((one) => !settings.validation || !settings.validate.includes(one.trim()))) {
      const words = settings.validation ? wordsOf(line) : undefined;
      if (words) sorted[isAllowed(words) ? 'allowed' : 'refused'].push(words);
      else sorted.advice.push(line);
      if (!words && settings.validation) sorted.needShell.push(line);
    }
    return sorted;
  };
}

/** A command's words, or undefined if only a shell could run it. */
export function wordsOf(line: string): string[] | undefined {
  const joined = line.replace(/\\\r?\n/g, ' ').trim();
  const outsideSingleQuotes = joined.replace(/"(?:[^"\\]|\\.)*"|'[^']*'/gs, (quoted) =>
    quoted.startsWith("'") ? '' : quoted,
  );
  if (/[$`\n\0]/.test(outsideSingleQuotes) || /^(\w+=|(cd|export|source|\.|!) )|(^|\s)~/.test(outsideSingleQuotes))
    return undefined;
  const parts = parse(joined).filter((part) => typeof part === 'string' || !('comment' in part));
  return parts.length > 0 && parts.every((part) => typeof part === 'string') ? parts : undefined;
}

/** The start of a command that is worth allowing: the program and its subcommand, but no file or flag. */
export function allowanceFor(words: readonly string[]): string {
  const [program = '', second = ''] = words;
  const isLauncher = ['-m', 'run', 'exec'].includes(second);
  const length = isLauncher
    ? 3
    : /^[a-z][\w:-]*$/.test(second) || /^(node|python3?|sh|bash|ruby)$/.test(program)
      ? 2
      : 1;
  return words.slice(0, length).map(shellWord).join(' ');
}

export const refusalOf = (words: readonly string[]): string =>
  `the command \`${head(oneLine(words.map(shellWord).join(' ')), 200)}\` is not allowed. ` +
  `To allow it, add to sluice.yaml: allow_commands: [${JSON.stringify(allowanceFor(words))}]`;
