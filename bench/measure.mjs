// Runs the chosen scenarios in turn. A missed target is a result; only a run that fails its checks is an error.
import { writeFileSync } from 'node:fs';
import { readOptions } from './harness/options.mjs';
import { describeMachine, printRows } from './harness/report.mjs';

const options = readOptions(process.argv.slice(2));
const { runs, scale, json } = options;
const report = { machine: describeMachine(), runs, scale, scenarios: {} };
console.log(`${report.machine}\nMedians of ${runs} ${runs === 1 ? 'run' : 'runs'}.`);
if (scale !== 1) console.log(`The work is ${scale} times its full size, so the targets are only a guide.`);

for (const { name, title, measure } of options.scenarios) {
  console.log(`\n${name}: ${title}`);
  const started = performance.now();
  const rows = await measure(options).catch((error) => [{ label: name, error: error.message }]);
  printRows(rows);
  if (rows.some(({ error }) => error)) process.exitCode = 1;
  report.scenarios[name] = { title, rows, took_seconds: Math.round((performance.now() - started) / 1000) };
  if (json) writeFileSync(json, `${JSON.stringify(report, null, 2)}\n`);
}
