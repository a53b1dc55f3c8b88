import { type Style, indent, paint, section } from './format.ts';
import type { Step } from './next-steps.ts';
import type { Entry, Group, Summary } from './summary.ts';

const DECISION_STYLES: Partial<Record<Summary['decision'], Style>> = {
  drained: 'green',
  'limit-reached': 'green',
  partial: 'yellow',
  stopped: 'yellow',
  blocked: 'red',
};

export function summaryText({ decision, reason, facts, waits, groups, warnings, next }: Summary): string {
  return [
    `${paint('bold', paint(DECISION_STYLES[decision] ?? 'cyan', decision))}: ${reason}`,
    paint('dim', facts),
    ...waits.map((wait) => paint('yellow', wait)),
    ...groups.flatMap(groupLines),
    ...section(
      'Warnings',
      warnings.map((warning) => paint('yellow', indent(warning, 2))),
    ),
    ...section('Next', stepLines(next, 2)),
  ].join('\n');
}

function groupLines({ heading, count, entries }: Group): string[] {
  const more = count > entries.length ? [paint('dim', `  …and ${count - entries.length} more; --json has all`)] : [];
  return section(`${heading} (${count})`, [...entries.flatMap(entryLines), ...more]);
}

const entryLines = ({ id, title, aside, quote, steps }: Entry): string[] => [
  `  ${paint('cyan', id)}  ${title}${aside && paint('dim', `  (${aside})`)}`,
  // The bar keeps an agent's words from passing for Sluice's own advice.
  ...(quote ? quote.split('\n').map((line) => `    ${paint('dim', '│')} ${line}`) : []),
  ...stepLines(steps, 4),
];

/** Each line can be pasted whole into a shell that takes comments. */
export function stepLines(steps: Step[], spaces: number): string[] {
  const width = Math.max(...steps.map(({ command }) => command.length));
  return steps.map(({ command, why }) => indent(`${command.padEnd(width)}  ${paint('dim', `# ${why}`)}`, spaces));
}
