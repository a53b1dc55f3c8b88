import { sluiceYaml } from './sluice-yaml.ts';

export { parseYaml } from '../syntax/yaml.ts';

/** The first that recognises a file reads it. */
export const dataFormats = [sluiceYaml];
