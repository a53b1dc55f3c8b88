import { type Command, Option } from 'commander';
import { settingsSchema } from '#shared/settings/schema';
import { flagOf, SETTING_NAMES, type SettingName, type Shape, shapeOfSetting } from './shape.ts';

const ALIASES: Partial<Record<SettingName, string>> = {
  concurrency: '-x',
  global_concurrency: '-m',
  redis_url: '--redis',
};

/** Gives a command a flag for each setting. Values stay as typed: `loadSettings` reads and checks them. */
export function addSettingOptions(command: Command, only: SettingName[] = SETTING_NAMES): Command {
  for (const name of only) {
    for (const option of optionsFor(name)) command.addOption(option.helpGroup('Settings:'));
  }
  return command;
}

/** The settings among a command's parsed options, keyed by setting name. */
export function settingFlags(options: Record<string, unknown>): Record<string, unknown> {
  const entries = SETTING_NAMES.map((name) => [name, options[new Option(flagOf(name)).attributeName()]]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function optionsFor(name: SettingName): Option[] {
  const shape = shapeOfSetting(name);
  const flags = [ALIASES[name], flagOf(name)].filter(Boolean).join(', ');
  const option = new Option(`${flags} ${placeholder(name, shape)}`, describe(name, shape));
  if (shape.kind === 'list') option.argParser<string[] | undefined>((item, earlier) => [...(earlier ?? []), item]);
  return shape.kind === 'boolean' ? [option, new Option(flagOf(`no_${name}`)).hideHelp()] : [option];
}

function placeholder(name: SettingName, shape: Shape): string {
  if (shape.kind === 'boolean') return '[true|false]';
  if (shape.kind === 'number') return '<n>';
  if (shape.kind === 'map') return shape.value.kind === 'number' ? '<name=n,...>' : '<json>';
  if (shape.kind === 'list' && shape.item.kind === 'list') return '<a,b>';
  return name.endsWith('_url') ? '<url>' : '<value>';
}

/** The default is only described. One that commander knew of would outrank the environment and the file. */
function describe(name: SettingName, shape: Shape): string {
  const schema = settingsSchema.shape[name];
  const fallback = 'defaultValue' in schema.def ? schema.def.defaultValue : undefined;
  const notes = [
    shape.kind === 'choice' && shape.choices.join(', '),
    shape.kind === 'list' && 'repeatable',
    fallback !== undefined && typeof fallback !== 'object' && `default: ${String(fallback)}`,
    fallback === true && `off: ${flagOf(`no_${name}`)}`,
  ].filter(Boolean);
  return `${schema.description ?? ''}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}`;
}
