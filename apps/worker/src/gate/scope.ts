import { matchesAny, namesPath } from '#shared/claims';
import type { RunSettings } from '#shared/settings/schema';
import { commandFiles } from '../agents/command/command-files.ts';

/** The paths through which work could change how it, or later work, is judged. */
export const guardedPaths = (settings: RunSettings): string[] => [
  'sluice.yaml',
  'sluice.yml',
  '.gitmodules',
  ...Object.values(settings.roles).flatMap((role) => role.prompt ?? []),
  ...commandFiles(settings),
  ...settings.protected,
];

/** The changed paths that a task may not change. Pure. */
export function outOfScope(paths: readonly string[], claim: readonly string[], guarded: readonly string[]): string[] {
  const isClaimed = claim.length > 0 ? matchesAny(claim) : () => true;
  const guards = guarded.map((guard) => ({ guard, covers: matchesAny([guard]) }));
  return paths.filter((path) => {
    const applying = guards.filter(({ covers }) => covers(path));
    return !isClaimed(path) || (applying.length > 0 && !applying.some(({ guard }) => namesPath(claim, path, guard)));
  });
}
