import { median, row } from './report.mjs';

/** Runs the contestants in turn, so that a change in load reaches them all. One that fails takes no further turn. */
export async function race(contestants, work, runs) {
  const entries = contestants.map((contestant) => ({ contestant, results: [] }));
  for (let run = 1; run <= runs; run++) {
    for (const entry of entries.filter(({ error }) => !error)) {
      try {
        entry.results.push(await entry.contestant.run(work));
        console.error(`    run ${run}, ${entry.contestant.name}: ${entry.results.at(-1).seconds.toFixed(1)} s`);
      } catch (error) {
        entry.error = error.message;
      }
    }
  }
  return entries.map(({ contestant: { name, isPeer }, results, error }) => ({ name, isPeer, results, error }));
}

/** Everyone's time, then how many times as fast as the peers the first entry was. */
export function standings(entries, atLeast) {
  const secondsOf = ({ results }) => results.map(({ seconds }) => seconds);
  const rows = entries.map((entry) =>
    entry.error ? { label: entry.name, error: entry.error } : row(entry.name, secondsOf(entry), 's'),
  );
  const peers = entries.filter(({ isPeer, error }) => isPeer && !error);
  if (entries[0].error || peers.length === 0) return rows;
  const ratios = peers.map((peer) => median(secondsOf(peer)) / median(secondsOf(entries[0])));
  return [
    ...rows,
    ...peers.map(({ name }, index) => row(`Speed against ${name}`, ratios[index], '×')),
    row('Speed against the fastest of these', Math.min(...ratios), '×', { atLeast }),
  ];
}
