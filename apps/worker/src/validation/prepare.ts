import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { matchesAny } from '#shared/claims';
import { pathsOf } from '#shared/git/diff';
import { NOT_VALIDATED, type Validation } from '#shared/protocol/evidence';
import { digestOf } from '#shared/text';
import type { Workshop } from '../site.ts';
import { type Position, resetSlot } from '../slots/reset.ts';
import type { Slot } from '../slots/slot.ts';
import { type Command, type Stage, inShell, runCommands } from './commands.ts';
import { setupInputs } from './setup-inputs.ts';

/** Validates exactly this commit's files: nothing else that a lane left in the slot takes part. */
export async function validate(stage: Stage, position: Position, commands: Command[]): Promise<Validation> {
  if (commands.length === 0) return NOT_VALIDATED;
  const failedSetup = await prepareSlot(stage, position);
  return failedSetup ?? runCommands(stage, 'validation', commands);
}

/** Resets the slot, and runs `setup` unless it is current. Returns the failure, if `setup` fails. */
export async function prepareSlot(stage: Stage, position: Position): Promise<Validation | undefined> {
  const { workshop, slot } = stage;
  const { setup } = workshop.spec.settings;
  await forgetStaleSetup(workshop, slot, position.commit);
  await resetSlot(slot, position, workshop.rules);
  if (setup.length === 0 || slot.state.setup) return undefined;

  const result = await runCommands(stage, 'setup', setup.map(inShell));
  if (!result.passed) return result;
  const leftovers = await listLeftovers(slot, workshop);
  slot.remember({ setup: { digest: digestOf(...setup), commit: position.commit, leftovers } });
  // Whatever it changed in tracked files is not the task's work.
  await resetSlot(slot, position, workshop.rules);
  return undefined;
}

/** Also called after a capture: an agent that edits a manifest may well have installed from it. */
export async function forgetStaleSetup({ spec, clone }: Workshop, slot: Slot, commit: string): Promise<void> {
  const { setup } = slot.state;
  if (!setup) return;
  const isIntact =
    setup.digest === digestOf(...spec.settings.setup) &&
    setup.leftovers.every((path) => existsSync(join(slot.tree, path))) &&
    (await clone.lookUp(setup.commit)) !== undefined;
  const changed = isIntact ? pathsOf(await clone.changedFiles(setup.commit, commit)) : [];
  const isInput = setupInputs(spec.settings);
  const isLeftover = matchesAny(setup.leftovers);
  if (!isIntact || changed.some((path) => isInput(path) || isLeftover(path))) slot.remember({ setup: undefined });
}

async function listLeftovers(slot: Slot, { rules }: Workshop): Promise<string[]> {
  const args = ['status', '--porcelain', '-z', '--ignored=matching', '--untracked-files=normal', '--no-renames'];
  const isAccountedFor = matchesAny([...rules.keep, ...rules.copied]);
  return (await slot.git.entries([...args, '--ignore-submodules=all']))
    .filter((entry) => /^(\?\?|!!) /.test(entry))
    .map((entry) => entry.slice(3).replace(/\/$/, ''))
    .filter((path) => !isAccountedFor(path));
}
