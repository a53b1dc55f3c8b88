import type { z } from 'zod';
import { type Settings, settingsSchema } from '#shared/settings/schema';

export type SettingName = keyof Settings;

/** What a schema accepts, without its defaults, checks and transforms. */
export type Shape =
  | { kind: 'text' | 'boolean' | 'number' }
  | { kind: 'choice'; choices: string[] }
  | { kind: 'list'; item: Shape }
  | { kind: 'map'; value: Shape }
  | { kind: 'fields'; fields: Map<string, Shape> };

export const SETTING_NAMES = Object.keys(settingsSchema.shape) as SettingName[];

export const isSettingName = (name: string): name is SettingName => Object.hasOwn(settingsSchema.shape, name);

export const shapeOfSetting = (name: SettingName): Shape => shapeOf(settingsSchema.shape[name]);

export const flagOf = (name: string): string => `--${name.replaceAll('_', '-')}`;

export const variableOf = (name: string): string => `SLUICE_${name.toUpperCase()}`;

export function shapeOf(schema: z.core.$ZodType): Shape {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  switch (def.type) {
    case 'optional':
    case 'nullable':
    case 'default':
    case 'prefault':
      return shapeOf(def.innerType);
    case 'pipe':
      return shapeOf(def.in._zod.def.type === 'transform' ? def.out : def.in);
    // The first form of a union is the usual one, and the schema itself reads the others.
    case 'union':
      return def.options[0] ? shapeOf(def.options[0]) : { kind: 'text' };
    case 'boolean':
    case 'number':
      return { kind: def.type };
    case 'enum':
      return { kind: 'choice', choices: Object.values(def.entries).map(String) };
    case 'array':
      return { kind: 'list', item: shapeOf(def.element) };
    case 'record':
      return { kind: 'map', value: shapeOf(def.valueType) };
    case 'object':
      return { kind: 'fields', fields: new Map(Object.entries(def.shape).map(([key, each]) => [key, shapeOf(each)])) };
    default:
      return { kind: 'text' };
  }
}
