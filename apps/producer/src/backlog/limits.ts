import { UserError } from '#shared/errors';

export const MAX_DEPTH = 64;
const MAX_MEGABYTES = 100;
const MAX_ITEMS = 1_000_000;

export const nestedTooDeep = (location: string): UserError =>
  new UserError(`${location}: this is nested more than ${MAX_DEPTH} levels deep, the limit for a backlog.`);

export function refuseLargeBacklog(path: string, bytes: number): void {
  if (bytes > MAX_MEGABYTES * 2 ** 20) {
    throw new UserError(`${path} is larger than ${MAX_MEGABYTES} MB, the limit for a backlog. Split it.`);
  }
}

/** Parsing costs far more per item than per byte, so items are counted first. */
export function refuseManyItems(path: string, text: string): void {
  if (text.length < MAX_ITEMS) return;
  const item = /^[ \t]*(?:[-*+#]|\d+[.)])|\{/gm;
  for (let count = 1; item.test(text); count++) {
    if (count > MAX_ITEMS) {
      const limit = MAX_ITEMS.toLocaleString('en');
      throw new UserError(`${path} has more than ${limit} list items and objects, the limit for a backlog. Split it.`);
    }
  }
}
