import { styleText } from 'node:util';
import type { UsageReport } from '../report/task-reports.ts';

export type Style = Parameters<typeof styleText>[0];

/** Colours text for a terminal. Plain when piped or under NO_COLOR. */
export const paint = (style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string =>
  stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb'
    ? styleText(style, text, { validateStream: false })
    : text;

/** Whether stderr is a screen that can be redrawn. A terminal that nobody has sized has no columns. */
export const canRedraw = (): boolean =>
  process.stderr.isTTY && process.stderr.columns > 0 && process.env.TERM !== 'dumb' && !process.env.SLUICE_DEBUG;

export const shortCommit = (commit: string): string => commit.slice(0, 8);

export const indent = (text: string, spaces: number): string => text.replace(/^(?=.)/gm, ' '.repeat(spaces));

export const section = (heading: string, lines: string[]): string[] =>
  lines.length > 0 ? ['', paint('bold', heading), ...lines] : [];

/** Enough digits that a small cost does not read as nothing. */
export const dollars = (cost: number): string =>
  cost > 0 && cost < 0.005 ? `$${cost.toFixed(4)}` : `$${cost.toFixed(2)}`;

/** Intl would cost every command some 20 ms to load. */
export const thousands = (count: number): string => String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');

export function duration(seconds: number): string {
  if (seconds < 10) return `${seconds.toFixed(1)}s`;
  const whole = Math.round(seconds);
  const two = (count: number) => String(Math.floor(count) % 60).padStart(2, '0');
  if (whole < 60) return `${whole}s`;
  return whole < 3600 ? `${Math.floor(whole / 60)}m${two(whole)}s` : `${Math.floor(whole / 3600)}h${two(whole / 60)}m`;
}

export function describeUsage(usage: UsageReport): string {
  const { cost_usd: cost, tokens } = usage;
  const money = cost === null ? 'cost unknown' : `${usage.lanes_without_cost ? 'at least ' : ''}${dollars(cost)}`;
  return tokens ? `${money}, ${usage.lanes_without_tokens ? 'at least ' : ''}${thousands(tokens)} tokens` : money;
}
