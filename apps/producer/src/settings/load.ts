import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { distance } from 'fastest-levenshtein';
import { UserError } from '#shared/errors';
import { type Settings, settingsSchema } from '#shared/settings/schema';
import { coerce, unfold } from './coerce.ts';
import { readSettingsFile } from './file.ts';
import { type KeyPath, problemsOf, suggest } from './problems.ts';
import { completeRoles } from './roles.ts';
import { flagOf, isSettingName, SETTING_NAMES, shapeOf, shapeOfSetting, variableOf } from './shape.ts';

type Environment = Record<string, string | undefined>;
type Inputs = { root: string; flags: Record<string, unknown>; env: Environment; cwd: string };

/** One place that settings come from. Its relative paths start at `folder`. */
type Source = { values: Record<string, unknown>; folder: string; locate(path: KeyPath): string };

/** The limits on a run. A typo in one of these variables must not strand the night's run. */
const GUARD = /^(max_(?!team_workers)|min_|target_)|^(task_wall_clock|timeout)_seconds$/;
const MOST_PROBLEMS = 10;

/** Flags outrank the environment, which outranks sluice.yaml. Each setting comes whole from one of them. */
export async function loadSettings({
  root,
  flags,
  env,
  cwd,
}: Inputs): Promise<{ settings: Settings; warnings: string[] }> {
  const warnings = misspeltVariables(env);
  const file = await readSettingsFile(root);
  const fromFlags = flagSource(flags, cwd);
  const sources: Source[] = [
    { ...file, values: typed(file.values), folder: root },
    environmentSource(env, fromFlags, warnings),
    fromFlags,
  ];
  const problems = sources.flatMap(problemsIn);
  if (problems.length > 0) throw new UserError(problems.slice(0, MOST_PROBLEMS).join('\n'));

  const settings = settingsSchema.parse(Object.assign({}, ...sources.map(({ values }) => values)));
  const sourceOf = (name: keyof Settings) => sources.findLast(({ values }) => name in values) ?? fromFlags;
  settings.roles = completeRoles(settings.roles, sourceOf('roles').locate(['roles']));
  if (settings.home) settings.home = absolute(settings.home, sourceOf('home').folder);
  if (settings.tasks && !settings.tasks.startsWith('github:')) {
    settings.tasks = absolute(settings.tasks, sourceOf('tasks').folder);
  }
  return { settings, warnings };
}

function flagSource(flags: Inputs['flags'], folder: string): Source {
  return { values: typed(unfolded(Object.entries(flags))), folder, locate: ([name]) => flagOf(String(name)) };
}

function environmentSource(env: Environment, flags: Source, warnings: string[]): Source {
  const source: Source = { values: {}, folder: flags.folder, locate: ([name]) => variableOf(String(name)) };
  for (const name of SETTING_NAMES) {
    const text = env[variableOf(name)];
    if (!text?.trim() || name in flags.values) continue;
    const values = typed(unfolded([[name, text]]));
    const [problem] = GUARD.test(name) ? problemsIn({ ...source, values }) : [];
    if (problem) warnings.push(`${problem} It is ignored.`);
    else Object.assign(source.values, values);
  }
  return source;
}

/** Other SLUICE_ variables are in use, such as those that agents get, so only a near miss of a long name counts. */
function misspeltVariables(env: Environment): string[] {
  return Object.keys(env).flatMap((variable) => {
    const name = /^SLUICE_(\w{9,})$/.exec(variable)?.[1]?.toLowerCase();
    const meant = name && !isSettingName(name) && suggest(name, SETTING_NAMES);
    if (!meant || distance(name, meant) > 2) return [];
    return [`${variable} is not a setting and is ignored. Did you mean ${variableOf(meant)}?`];
  });
}

const unfolded = (entries: [string, unknown][]): Record<string, unknown> =>
  Object.fromEntries(
    entries.map(([name, value]) => [name, isSettingName(name) ? unfold(shapeOfSetting(name), value) : value]),
  );

function typed(values: Record<string, unknown>): Record<string, unknown> {
  const entries = Object.entries(coerce(shapeOf(settingsSchema), values) as object);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function problemsIn(source: Source): string[] {
  const issues = settingsSchema.safeParse(source.values, { reportInput: true }).error?.issues ?? [];
  const problems = issues.slice(0, MOST_PROBLEMS).flatMap((issue) => problemsOf(issue, shapeOf(settingsSchema)));
  return problems.slice(0, MOST_PROBLEMS).map(({ path, subject = '', text }) => {
    const place = source.locate(path);
    const placeNamesIt = place === flagOf(subject) || place === variableOf(subject);
    return [place, !placeNamesIt && subject, text].filter(Boolean).join(': ');
  });
}

const absolute = (path: string, folder: string): string => resolve(folder, path.replace(/^~(?=\/|$)/, homedir));
