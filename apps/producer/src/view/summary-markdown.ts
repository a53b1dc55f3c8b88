import { oneLine } from '#shared/text';
import { indent } from './format.ts';
import type { Step } from './next-steps.ts';
import type { Entry, Group, Summary } from './summary.ts';

export function summaryMarkdown({ decision, reason, facts, waits, groups, warnings, next }: Summary): string {
  const list = (heading: string, items: string[]) => (items.length > 0 ? [`### ${heading}`, items.join('\n')] : []);
  return [
    `## Sluice: ${decision}`,
    `${asText(reason)} (${asText(facts)})`,
    ...waits.map(asText),
    ...groups.flatMap((group) => list(`${asText(group.heading)} (${group.count})`, groupItems(group))),
    ...list(
      'Warnings',
      warnings.map((warning) => `- ${asText(warning)}`),
    ),
    ...list('Next', next.map(stepItem)),
  ].join('\n\n');
}

const groupItems = ({ count, entries }: Group): string[] => [
  ...entries.map(entryItem),
  ...(count > entries.length ? [`- …and ${count - entries.length} more`] : []),
];

function entryItem({ id, title, aside, quote, steps }: Entry): string {
  const fence = fenceFor(quote, 3);
  const inside = [...(quote ? [`${fence}text`, quote, fence] : []), ...steps.map(stepItem)];
  const line = `- ${asCode(id)} ${asText(title)}${aside && ` (${asText(aside)})`}`;
  return [line, ...inside.map((text) => indent(text, 2))].join('\n');
}

const stepItem = ({ command, why }: Step) => `- ${asCode(command)}: ${asText(why)}`;

/** GitHub links these, or notifies someone, in spite of any backslash. */
const LINKED = /@\w|#\d|:\/\/|www\.|GH-\d/i;

const asText = (text: string): string =>
  oneLine(text)
    .split(' ')
    .map((word) => (LINKED.test(word) ? asCode(word) : word.replace(/[\\`*_[\]<>&|~#$]/g, '\\$&')))
    .join(' ')
    .replace(/^([-+=]|\d+[.)](?= |$))/, (start) => `${start.slice(0, -1)}\\${start.slice(-1)}`);

function asCode(text: string): string {
  const fence = fenceFor(text, 1);
  const space = text.includes('`') ? ' ' : '';
  return `${fence}${space}${text}${space}${fence}`;
}

const fenceFor = (text: string, least: number): string =>
  '`'.repeat((text.match(/`+/g) ?? []).reduce((longest, { length }) => Math.max(longest, length + 1), least));
