import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadSettings } from '../../apps/producer/src/settings/load.ts';
import { settingsReference } from '../../scripts/settings-reference.mjs';
import { root } from '../../scripts/shell.mjs';
import { scratchFolder } from '../support/child-script.ts';

const read = (path: string) => readFileSync(join(root, path), 'utf8');
const page = read('docs/configuration.md');

test('the JSON Schema and the table of settings are current', async () => {
  for (const [path, text] of Object.entries(await settingsReference())) {
    expect(read(path), `${path} is out of date: npm run schema`).toBe(text);
  }
});

test('the page explains every key inside a setting', () => {
  const { properties } = JSON.parse(read('sluice.schema.json'));
  const keys = Object.values(properties).flatMap((each) => Object.keys(each.additionalProperties?.properties ?? {}));
  expect(keys).toContain('effort');
  expect(keys.filter((key) => !page.includes(`\`${key}\``))).toEqual([]);
});

test('every example on the page loads', async () => {
  const examples = [...page.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text);
  expect(examples).not.toEqual([]);
  const folder = scratchFolder();
  for (const example of examples) {
    writeFileSync(join(folder, 'sluice.yaml'), example);
    expect((await loadSettings({ root: folder, flags: {}, env: {}, cwd: folder })).warnings).toEqual([]);
  }
});
