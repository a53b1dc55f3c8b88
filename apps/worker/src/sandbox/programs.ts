import { existsSync, readdirSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { isMasked, type Rule, ruleAt, rulesFor } from './rules.ts';

const pathFolders = () => (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));

export const findProgram = (name: string): string | undefined =>
  pathFolders()
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));

const NAMES_A_NEEDED_PATH =
  /^(HOME|VIRTUAL_ENV|GIT_CONFIG_(GLOBAL|SYSTEM)|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|\w+_CA_BUNDLE)$/;

/** Rules that keep programs, and what they load, readable where the `masks` would take them away. */
export function keepVisible(programs: string[], masks: Rule[]): Rule[] {
  const isUnderScratch = ({ path }: Rule) => {
    const mask = ruleAt(masks, path);
    return mask?.access === 'scratch' && mask.path !== path;
  };
  // A folder on PATH holds programs, even inside an agent's state folder.
  const folders = rulesFor('read', pathFolders()).filter(
    ({ path, spelled, isFolder }) =>
      isFolder && [path, spelled].some((place) => isMasked(ruleAt(masks, place))) && ruleAt(masks, path)?.path !== path,
  );
  const onPath = folders.flatMap(({ path }) => readdirSync(path).map((name) => join(path, name)));
  const files = rulesFor('read', [process.execPath, ...programs, ...onPath]);
  const installations = files.flatMap(({ path, spelled, isFolder }) =>
    isFolder ? [] : [spelled, path].map(installationOf),
  );
  const named = Object.entries(process.env).map(([name, value]) =>
    NAMES_A_NEEDED_PATH.test(name) ? value : undefined,
  );
  const isRelease = ({ path }: Rule) =>
    /\/(packages|node_modules|versions)(\/|$)/.test(path.slice(ruleAt(masks, path)?.path.length));
  return [
    ...folders,
    ...[...files, ...rulesFor('read', [...new Set(installations), ...named])].filter(
      (rule) => isUnderScratch(rule) || (ruleAt(masks, rule.path)?.access === 'hide' && isRelease(rule)),
    ),
  ];
}

/** The folder that a program loads the rest of itself from. */
function installationOf(program: string): string {
  const modules = /^.*?\/node_modules(?=\/)/.exec(program)?.[0];
  const folder = dirname(program);
  return modules ?? (basename(folder) === 'bin' && existsSync(join(folder, '../lib')) ? dirname(folder) : folder);
}
