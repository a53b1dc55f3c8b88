import type { RunSettings } from '#shared/settings/schema';

/** `input` leaves out `cachedInput`. */
export type Tokens = Record<'input' | 'cachedInput' | 'output', number>;

export const totalOf = (tokens: Tokens): number => tokens.input + tokens.cachedInput + tokens.output;

/** By the first of these names that has a price. With none, the cost is unknown. */
export function costOf(tokens: Tokens, prices: RunSettings['prices'], names: (string | undefined)[]): number | null {
  const price = prices[names.find((name) => name !== undefined && Object.hasOwn(prices, name)) ?? ''];
  if (!price) return null;
  const cachedPrice = price.cached_input ?? price.input;
  return (tokens.input * price.input + tokens.cachedInput * cachedPrice + tokens.output * price.output) / 1e6;
}
