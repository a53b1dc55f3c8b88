import { realpathSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';

/**
 * What a lane may do at a path and below, where no deeper rule says otherwise. With no rule, it may read.
 * `scratch` is a shared temporary folder: empty and private where the system can make it so.
 */
export type Access = 'read' | 'write' | 'hide' | 'scratch';

export interface Rule {
  access: Access;
  /** With symbolic links resolved, as both sandboxes need it. */
  path: string;
  /** As it was given. */
  spelled: string;
  isFolder: boolean;
  /** A file to show in place of a hidden one. */
  standIn?: string;
}

/** Rules for those of the paths that exist. */
export function rulesFor(access: Access, paths: readonly (string | undefined)[]): Rule[] {
  return paths.flatMap((path) => {
    if (!path?.startsWith('/')) return [];
    try {
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats
        ? [{ access, path: realpathSync.native(path), spelled: resolve(path), isFolder: stats.isDirectory() }]
        : [];
    } catch {
      // What the worker cannot reach, its lanes cannot reach either.
      return [];
    }
  });
}

export const isInside = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder === '/' ? folder : `${folder}/`);

/** The deepest rule that covers the path. Of two at one depth, the later. */
export const ruleAt = (rules: readonly Rule[], path: string): Rule | undefined =>
  rules.reduce<Rule | undefined>(
    (best, rule) => (isInside(path, rule.path) && rule.path.length >= (best?.path.length ?? 0) ? rule : best),
    undefined,
  );

export const isMasked = (rule: Rule | undefined): boolean => rule?.access === 'hide' || rule?.access === 'scratch';

/** Outermost first, without the rules that change nothing: each one costs a mount. */
export function layered(rules: readonly Rule[]): Rule[] {
  const latest = new Map(rules.map((rule) => [rule.path, rule]));
  const layers: Rule[] = [];
  for (const rule of [...latest.values()].sort((a, b) => a.path.length - b.path.length)) {
    if (rule.access !== (ruleAt(layers, dirname(rule.path))?.access ?? 'read')) layers.push(rule);
  }
  return layers;
}
