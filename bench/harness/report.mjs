import { execFileSync } from 'node:child_process';
import os from 'node:os';

/** One line of the report: the median of its samples and, given `{ atMost }` or `{ atLeast }`, whether it is met. */
export function row(label, samples, unit, target) {
  const value = median([samples].flat());
  const met = target && value <= (target.atMost ?? Infinity) && value >= (target.atLeast ?? -Infinity);
  return { label, value, unit, samples: [samples].flat(), target, met };
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Measures in turn. Each measurement is an object of figures, and the result has a list of samples for each. */
export async function repeat(runs, measure) {
  const samples = {};
  for (let run = 0; run < runs; run++) {
    for (const [name, value] of Object.entries(await measure())) (samples[name] ??= []).push(value);
  }
  return samples;
}

export function printRows(rows) {
  const width = Math.max(...rows.map(({ label }) => label.length));
  for (const one of rows) console.log(`  ${one.label.padEnd(width)}  ${describe(one)}`.trimEnd());
}

function describe({ value, unit, samples, target, met, error, skipped }) {
  if (error) return `FAILED: ${error}`;
  if (skipped) return `skipped: ${skipped}`;
  const range = samples.length > 1 ? `(${figure(Math.min(...samples))} to ${figure(Math.max(...samples))})  ` : '';
  const bound = target?.atMost === undefined ? `at least ${target?.atLeast}` : `at most ${target.atMost}`;
  const verdict = target ? `${met ? 'met' : 'MISSED'}: ${bound}` : '';
  return `${figure(value).padStart(7)} ${unit.padEnd(3)} ${range}${verdict}`;
}

const figure = (value) => (Number.isInteger(value) || Math.abs(value) >= 100 ? value.toFixed(0) : value.toFixed(2));

export function describeMachine() {
  const versionOf = (program) => /\d+\.\d+\.\d+/.exec(execFileSync(program, ['--version'], { encoding: 'utf8' }))[0];
  return [
    `${os.availableParallelism()} cores of ${os.cpus()[0]?.model}`,
    `${Math.round(os.totalmem() / 2 ** 30)} GB`,
    `${os.type()} ${os.release()} ${os.arch()}`,
    `Node ${process.versions.node}`,
    `git ${versionOf('git')}`,
    `load ${os.loadavg()[0].toFixed(1)} at the start`,
  ].join(', ');
}
