// Not a model: a script with canned answers. Its first try at `parse` has a bug, to show a repair.
import { readFileSync, writeFileSync } from 'node:fs';

const { SLUICE_ROLE: role, SLUICE_TASK_ID: task, SLUICE_ROUND: round } = process.env;

const answers = {
  fahrenheit: {
    code: 'export const fahrenheit = (celsius) => celsius * 1.8 + 32;',
    check: 'assert.equal(fahrenheit(100), 212)',
  },
  parse: {
    code: `export const parse = (text) => Number(/${round === '0' ? '' : '-?'}[\\d.]+/.exec(text)[0]);`,
    check: "assert.deepEqual([parse('21.5C'), parse('-4C')], [21.5, -4])",
  },
  describe: {
    code: `import { fahrenheit } from './fahrenheit.js';
import { toKelvin } from './kelvin.js';
import { parse } from './parse.js';

export const describe = (text) => \`\${fahrenheit(parse(text))}F, \${toKelvin(parse(text))}K\`;`,
    check: "assert.equal(describe('0C'), '32F, 273.15K')",
  },
};

if (role === 'implementer') {
  const { code, check } = answers[task];
  const imports = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ${task} } from '../src/${task}.js';`;
  writeFileSync(`src/${task}.js`, `${code}\n`);
  writeFileSync(`test/${task}.test.js`, `${imports}\n\ntest('${task}', () => ${check});\n`);
  console.log(`Wrote src/${task}.js and its test.`);
} else {
  const passed = readFileSync(0, 'utf8').includes('Validation passed.');
  const summary = passed ? 'The new test passes.' : 'The new test fails.';
  console.log(JSON.stringify({ verdict: passed ? 'approved' : 'needs-attention', summary, findings: [] }));
}
