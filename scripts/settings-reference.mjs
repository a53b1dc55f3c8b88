// Writes sluice.schema.json and the table in docs/configuration.md from the settings schema: npm run schema
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { root } from './shell.mjs';

const TABLE = /^\| Setting +\| Default +\| Meaning +\|\n(\|.*\n)+/m;

/** What each generated file should hold, by its path in the repository. */
export async function settingsReference() {
  const { schema, defaults } = await readSchema();
  const page = readFileSync(join(root, 'docs/configuration.md'), 'utf8');
  if (!TABLE.test(page)) throw new Error('docs/configuration.md has lost its table of settings');
  return {
    'sluice.schema.json': `${JSON.stringify({ title: 'sluice.yaml', ...schema }, null, 2)}\n`,
    'docs/configuration.md': formatted(page.replace(TABLE, () => table(schema.properties, defaults))),
  };
}

async function readSchema() {
  const contents = `
    import { z } from 'zod';
    import { settingsSchema } from '#shared/settings/schema';
    // A role may be named with nothing after it.
    const override = ({ jsonSchema, path }) => {
      if (path.join('.') === 'properties.roles.additionalProperties') jsonSchema.type = ['object', 'null'];
    };
    export const schema = z.toJSONSchema(settingsSchema, { io: 'input', target: 'draft-7', override });
    export const defaults = settingsSchema.parse({});`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: root },
    bundle: true,
    format: 'esm',
    write: false,
  });
  return import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`);
}

function table(properties, defaults) {
  const rows = Object.entries(properties).map(([name, { description = '', enum: choices }]) => {
    const meaning = description.replace(/github:<label>/, code).replaceAll('|', String.raw`\|`);
    return `| ${code(name)} | ${shown(defaults[name])} | ${meaning}${choices ? `: ${choices.map(code).join(', ')}` : ''} |\n`;
  });
  return `| Setting | Default | Meaning |\n|---|---|---|\n${rows.join('')}`;
}

function shown(value) {
  if (typeof value !== 'object') return value === undefined ? '' : code(value);
  if (Array.isArray(value)) return value.map(code).join(', ');
  const entries = Object.entries(value);
  return entries.map(([key, each]) => code(typeof each === 'object' ? key : `${key}: ${each}`)).join(', ');
}

function formatted(input) {
  const biome = join(root, 'node_modules/.bin/biome');
  return execFileSync(biome, ['format', '--stdin-file-path=docs/page.md'], { cwd: root, input, encoding: 'utf8' });
}

const code = (text) => `\`${text}\``;

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const [path, text] of Object.entries(await settingsReference())) writeFileSync(join(root, path), text);
}
