import { isAbsolute } from 'node:path';
import { UserError } from '#shared/errors';
import type { Checkout } from '#shared/git/checkout';
import type { Settings } from '#shared/settings/schema';
import { oneLine } from '#shared/text';
import { probeAgents } from '#worker';
import type { Backlog } from '../backlog/backlog.ts';
import { loadBacklog } from '../backlog/load.ts';
import type { Context } from '../context.ts';
import { missingAllowances } from './allowances.ts';
import { findRecipe } from './recipe.ts';

/** What the repository suggests for sluice.yaml. */
export interface Proposal {
  settings: Pick<Settings, 'tasks' | 'tasks_tag' | 'setup' | 'validate' | 'copy' | 'keep' | 'allow_commands'>;
  /** Starts of the backlog's commands, which only the user may allow. */
  unconfirmed: string[];
  agents: { name: string; ready: boolean; problem?: string }[];
  warnings: string[];
}

const MOST_ALLOWANCES = 20;
/** Agents can read what is copied, so production's settings and registry logins stay behind. */
const LOCAL_SETTINGS = /(^|\/)(\.env(\.(dev|development|test|testing))?(\.local)?|\.dev\.vars|local_settings\.py)$/;

export async function propose({ checkout, settings }: Context): Promise<Proposal> {
  const warnings: string[] = [];
  const [recipe, copy, probed, backlog] = await Promise.all([
    findRecipe(checkout, warnings),
    findLocalSettings(checkout),
    probeAgents(settings, checkout.root),
    findTasks(checkout, settings, warnings),
  ]);
  const agents = probed.map(({ agent: { name }, login }) =>
    login.ok ? { name, ready: true } : { name, ready: false, problem: login.problem },
  );
  if (!agents.some(({ ready }) => ready)) {
    const problems = agents.flatMap(({ problem }) => problem ?? []);
    warnings.push(['No agent is ready. Mend one, or name another CLI in sluice.yaml.', ...problems].join('\n  '));
  }
  if (recipe.validate.length === 0)
    warnings.push('No test command was found. Set `validate`, so that tests gate the work.');

  const open = backlog?.tasks.filter(({ status }) => status.state === 'open') ?? [];
  const unconfirmed = missingAllowances(open, { ...settings, validate: recipe.validate })
    // Nobody can confirm what a terminal does not show as it is.
    .filter((start) => start === oneLine(start))
    .slice(0, MOST_ALLOWANCES);
  const tasks = backlog && !isAbsolute(backlog.source) ? backlog.source : undefined;
  const { tasks_tag, allow_commands } = settings;
  return { settings: { tasks, tasks_tag, ...recipe, copy, allow_commands }, unconfirmed, agents, warnings };
}

async function findTasks({ root }: Checkout, settings: Settings, warnings: string[]): Promise<Backlog | undefined> {
  try {
    const backlog = await loadBacklog({ root, tasks: settings.tasks, tag: settings.tasks_tag });
    if (isAbsolute(backlog.source))
      warnings.push(`${backlog.source} is outside the repository, so name it with --tasks or SLUICE_TASKS each time.`);
    return backlog;
  } catch (error) {
    // The rest of the file is of use without a backlog, unless the user has named one.
    if (!(error instanceof UserError) || settings.tasks) throw error;
    warnings.push(error.message);
    return undefined;
  }
}

async function findLocalSettings({ git }: Checkout): Promise<string[]> {
  const ignored = await git.entries(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  return ignored.filter((path) => LOCAL_SETTINGS.test(path));
}
