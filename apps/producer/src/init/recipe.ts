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
  const recipesIn = (name: string) => {
    const folder = folderAt(root, name && `${name}/`, committed);
    return Object.entries(TOOLCHAINS).flatMap(([manifest, toolchain]) => {
      try {
        return toolchain(folder) ?? [];
      } catch (error) {
        warnings.push(`${join(name, manifest)} cannot be read, so it was passed over: ${messageOf(error)}`);
        return [];
      }
    });
  };

  const recipes = recipesIn('');
  if (recipes.length === 0) {
    const names = new Set(
      committed.flatMap((path) => /^([^/]+)\/[^/]+\.(?:json|toml|txt|py|mod)$/.exec(path)?.[1] ?? []),
    );
    for (const name of [...names].filter((one) => !NOT_THE_PROJECT.test(one)))
      recipes.push(...recipesIn(name).map((recipe) => movedTo(name, recipe)));
  }
  const all = (part: keyof Recipe) => recipes.flatMap((recipe) => recipe[part]);
  const hasMakeTest = /^test\s*:/m.test(folderAt(root, '', committed).read('Makefile'));
  const validate = all('validate').length === 0 && hasMakeTest ? ['make test'] : all('validate');
  return { setup: all('setup'), validate, keep: all('keep') };
}

function folderAt(root: string, prefix: string, committed: string[]): Folder {
  const files = committed.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
  const has = (name: string) => files.includes(name) && existsSync(join(root, prefix, name));
  return {
    files,
    has,
    read: (name) => (has(name) ? new TextDecoder().decode(readFileSync(join(root, prefix, name))) : ''),
  };
}

function movedTo(folder: string, { setup, validate, keep }: Recipe): Recipe {
  const inside = (command: string) => `cd ${shellWord(`./${folder}`)} && ${command}`;
  return { setup: setup.map(inside), validate: validate.map(inside), keep: keep.map((path) => `${folder}/${path}`) };
}
