import { styleText } from 'node:util';
import type { UsageReport } from '../report/task-reports.ts';

type Style = Parameters<typeof styleText>[0];

/** Colours text for a terminal. Plain when piped or under NO_COLOR. */
export const paint = (style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string =>
  stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb'
    ? styleText(style, text, { validateStream: false })
    : text;

export function duration(seconds: number): string {
  if (seconds < 10) return `${seconds.toFixed(1)}s`;
  const whole = Math.round(seconds);
  const two = (count: number) => String(Math.floor(count) % 60).padStart(2, '0');
  if (whole < 60) return `${whole}s`;
  return whole < 3600 ? `${Math.floor(whole / 60)}m${two(whole)}s` : `${Math.floor(whole / 3600)}h${two(whole / 60)}m`;
}

export function describeUsage(usage: UsageReport): string {
  const { cost_usd: cost, tokens } = usage;
  const dollars = cost === null ? 'cost unknown' : `${usage.lanes_without_cost ? 'at least ' : ''}$${cost.toFixed(2)}`;
  return tokens
    ? `${dollars}, ${usage.lanes_without_tokens ? 'at least ' : ''}${tokens.toLocaleString('en')} tokens`
    : dollars;
}
