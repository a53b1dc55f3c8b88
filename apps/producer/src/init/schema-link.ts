import { copyFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '#shared/git/checkout';
import { distFile } from '#shared/package-root';

const NAME = 'sluice.schema.json';
const IN_PROJECT = `node_modules/sluice/${NAME}`;
const IN_GIT = `.git/${NAME}`;

/**
 * Where an editor finds the JSON Schema, from the root. sluice.yaml gets committed, so it cannot name the place of a
 * global install: the schema is then copied to the git directory, where it is in nobody's way.
 */
export function schemaPathFor({ root, commonDir }: Checkout): string | undefined {
  if (existsSync(join(root, IN_PROJECT))) return IN_PROJECT;
  return commonDir === join(root, '.git') ? IN_GIT : undefined;
}

export function copySchema(checkout: Checkout): void {
  if (schemaPathFor(checkout) === IN_GIT) copyFileSync(distFile(`../${NAME}`), join(checkout.root, IN_GIT));
}
