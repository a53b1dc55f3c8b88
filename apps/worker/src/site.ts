import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import type { Checkout } from '#shared/git/checkout';
import type { Clone } from '#shared/git/clone';
import { type Privacy, createPrivacy, secretsInEnvironment } from '#shared/privacy/privacy';
import { passwordsIn } from '#shared/privacy/secret-values';
import type { Project } from '#shared/project';
import type { RunSpec } from '#shared/protocol/run-spec';
import type { RunProcess } from './process/process.ts';
import { Supervisor } from './process/supervisor.ts';
import { createSandbox } from './sandbox/sandbox.ts';
import { SlotPool } from './slots/pool.ts';
import { type SlotRules, slotRulesFor } from './slots/rules.ts';
import type { Slot } from './slots/slot.ts';

export interface SiteOptions {
  checkout: Checkout;
  project: Project;
  clone: Clone;
  redisUrl: string | undefined;
}

/** What a worker has on its machine, for as long as it lives. */
export interface Site extends SiteOptions {
  slots: SlotPool;
  supervisor: Supervisor;
  close(): Promise<void>;
}

export function openSite(options: SiteOptions): Site {
  const slots = new SlotPool(options.project.slots, options.clone);
  const supervisor = new Supervisor();
  const close = async () => {
    await supervisor.close();
    slots.close();
  };
  return { ...options, slots, supervisor, close };
}

/** A site that is set up for one run: all that it takes to run that run's commands in a slot. */
export interface Workshop {
  spec: RunSpec;
  clone: Clone;
  slots: SlotPool;
  rules: SlotRules;
  privacy: Privacy;
  runnerFor(slot: Slot): RunProcess;
}

export async function openWorkshop(site: Site, spec: RunSpec): Promise<Workshop> {
  const { checkout, project, clone, slots } = site;
  const { settings } = spec;
  const programs = Object.values(settings.agents).flatMap(({ command }) => command.filter((word) => isAbsolute(word)));
  const [rules, sandbox] = await Promise.all([
    slotRulesFor(spec, checkout, clone),
    settings.sandbox ? createSandbox({ home: project.home, checkout: checkout.root, settings, programs }) : undefined,
  ]);
  const privacy = createPrivacy({
    privatePaths: settings.private_paths,
    privatePatterns: settings.private_patterns,
    copiedFiles: readSmallFiles(checkout.root, rules.copied),
    secrets: [...secretsInEnvironment(process.env), ...passwordsIn(site.redisUrl ?? '')],
    homePaths: [homedir()],
  });
  return {
    spec,
    clone,
    slots,
    rules,
    privacy,
    runnerFor: (slot) => site.supervisor.runnerFor(slot.workplace, sandbox),
  };
}

/** Secrets live in small files. A copied database is not searched for them. */
const readSmallFiles = (root: string, paths: string[]) =>
  paths
    .filter((path) => statSync(join(root, path)).size <= 2 ** 20)
    .map((path) => ({ path, content: readFileSync(join(root, path), 'utf8') }));
