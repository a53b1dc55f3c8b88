import { existsSync } from 'node:fs';
import { basename, isAbsolute, join, normalize, resolve } from 'node:path';
import type { RunSettings } from '#shared/settings/schema';

const INTERPRETER = /^(?:node|tsx|bun|deno|sh|bash|dash|zsh|ruby|perl|php|python[\d.]*)$/;
const SHELL = /sh$/;
const SHELL_CODE_FOLLOWS = /^-[a-z]*c$/;
const CODE_FOLLOWS = /^(?:-[cemp]|--eval|--print)$/;
const VALUE_FOLLOWS = /^(?:-[roWX]|-eu?o|--import|--require|--loader)$/;

/** The repository's files that command agents run. An edit to one would change who reviews it. */
export function commandFiles(settings: RunSettings): string[] {
  const files = Object.values(settings.agents)
    .flatMap(({ command }) => command.filter((_, index) => isRelativeFile(command, index)))
    .map((file) => normalize(file))
    .filter((file) => !file.startsWith('../'));
  return [...new Set(files)];
}

/** A script that is not committed, or lies outside the repository, exists only from the user's checkout. */
export const locateFiles = (command: string[], tree: string, checkout: string): string[] =>
  command.map((word, index) => {
    if (!isRelativeFile(command, index)) return word;
    if (!normalize(word).startsWith('../') && existsSync(join(tree, word))) return join(tree, word);
    return existsSync(resolve(checkout, word)) ? resolve(checkout, word) : word;
  });

/** Where in the command an interpreter's script is, if it has one. */
export function scriptIndex(command: string[]): number | undefined {
  const program = basename(command[0] ?? '');
  if (!INTERPRETER.test(program)) return undefined;
  const codeFollows = SHELL.test(program) ? SHELL_CODE_FOLLOWS : CODE_FOLLOWS;
  for (let index = 1; index < command.length; index++) {
    const word = command[index] ?? '';
    if (codeFollows.test(word) || word.includes('{prompt_file}')) return undefined;
    if (VALUE_FOLLOWS.test(word)) index++;
    else if (!word.startsWith('-') && word !== 'run') return index;
  }
  return undefined;
}

function isRelativeFile(command: string[], index: number): boolean {
  const word = command[index] ?? '';
  return !isAbsolute(word) && (index === 0 ? word.includes('/') : index === scriptIndex(command));
}
