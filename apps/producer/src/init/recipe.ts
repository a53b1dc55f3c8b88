import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '#shared/errors';
import type { Checkout } from '#shared/git/checkout';
import { shellWord } from '#shared/text';
import { go } from './toolchains/go.ts';
import { node } from './toolchains/node.ts';
import { python } from './toolchains/python.ts';
import { rust } from './toolchains/rust.ts';
import type { Folder, Recipe } from './toolchains/toolchain.ts';

const TOOLCHAINS = { 'package.json': node, 'pyproject.toml': python, 'go.mod': go, 'Cargo.toml': rust };
const NOT_THE_PROJECT = /^(\.|(docs?|examples?|samples?|vendor|third[-_]party|website|fixtures)$)/i;

/** How to prepare and test the projects at the root or, if it has none, in the folders just below it. */
export async function findRecipe({ git, root, head }: Checkout, warnings: string[]): Promise<Recipe> {
  // A slot has no other files, so a lockfile that is ignored does not count.
  const committed = await git.entries(['ls-tree', '-r', '-z', '--name-only', head]);
  const recipesIn = (name: string, files: string[]) => {
    const folder = folderAt(join(root, name), files);
    return Object.entries(TOOLCHAINS).flatMap(([manifest, toolchain]) => {
      try {
        return toolchain(folder) ?? [];
      } catch (error) {
        warnings.push(`${join(name, manifest)} cannot be read, so it was passed over: ${messageOf(error)}`);
        return [];
      }
    });
  };

  const recipes = recipesIn('', committed);
  if (recipes.length === 0) {
    for (const [name, files] of byTopFolder(committed))
      if (!NOT_THE_PROJECT.test(name)) recipes.push(...recipesIn(name, files).map((recipe) => movedTo(name, recipe)));
  }
  const all = (part: keyof Recipe) => recipes.flatMap((recipe) => recipe[part]);
  const hasMakeTest = /^test\s*:/m.test(folderAt(root, committed).read('Makefile'));
  const validate = all('validate').length === 0 && hasMakeTest ? ['make test'] : all('validate');
  return { setup: all('setup'), validate, keep: all('keep') };
}

function folderAt(path: string, files: string[]): Folder {
  const has = (name: string) => files.includes(name) && existsSync(join(path, name));
  return { files, has, read: (name) => (has(name) ? new TextDecoder().decode(readFileSync(join(path, name))) : '') };
}

function byTopFolder(paths: string[]): Map<string, string[]> {
  const folders = new Map<string, string[]>();
  for (const path of paths.filter((one) => one.includes('/'))) {
    const name = path.slice(0, path.indexOf('/'));
    if (!folders.has(name)) folders.set(name, []);
    folders.get(name)?.push(path.slice(name.length + 1));
  }
  return folders;
}

function movedTo(folder: string, { setup, validate, keep }: Recipe): Recipe {
  const inside = (command: string) => `cd ${shellWord(`./${folder}`)} && ${command}`;
  return { setup: setup.map(inside), validate: validate.map(inside), keep: keep.map((path) => `${folder}/${path}`) };
}
