import { withoutEdges } from '#shared/claims';
import type { Checkout } from '#shared/git/checkout';
import type { Clone } from '#shared/git/clone';
import type { RunSpec } from '#shared/protocol/run-spec';
import { listCopiedFiles } from './copied-files.ts';
import type { Slot } from './slot.ts';

/** What one run asks of every slot. */
export interface SlotRules {
  checkout: string;
  copied: string[];
  keep: string[];
  backlogPaths: string[];
  /** The clone's tags in packed-refs form, for builds that take their version from `git describe`. */
  tags: string;
}

export async function slotRulesFor(spec: RunSpec, checkout: Checkout, clone: Clone): Promise<SlotRules> {
  const [copied, tags] = await Promise.all([
    listCopiedFiles(checkout, spec.settings.copy.map(withoutEdges)),
    clone.git.run(['for-each-ref', '--format=%(objectname) %(refname)', 'refs/tags']),
  ]);
  const { backlogPaths, settings } = spec;
  return {
    checkout: checkout.root,
    copied,
    keep: settings.keep.map(withoutEdges),
    backlogPaths,
    tags: String(tags.stdout),
  };
}

/** A path as a git pattern that matches nothing else. */
export const literally = (path: string): string => path.replace(/[\\*?[ ]/g, '\\$&');

/** Patterns, from the root, of what survives a reset. */
export const sparedIn = (slot: Slot, rules: SlotRules): string[] => [
  ...rules.keep,
  ...(slot.state.setup?.leftovers ?? []).map(literally),
];

/** Patterns, from the root, of what is never captured. */
export const leftOutOf = (slot: Slot, rules: SlotRules): string[] => [
  ...sparedIn(slot, rules),
  ...[...rules.copied, ...rules.backlogPaths].map(literally),
];
