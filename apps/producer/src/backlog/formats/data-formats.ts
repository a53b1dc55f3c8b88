import { beads } from './beads.ts';
import { prdJson } from './prd-json.ts';
import { ralphyYaml } from './ralphy-yaml.ts';
import { sluiceYaml } from './sluice-yaml.ts';
import { taskMaster } from './task-master.ts';

/** In each list, the first that recognises a file reads it. */
export const yamlFormats = [ralphyYaml, sluiceYaml];
export const jsonFormats = [prdJson, taskMaster, ralphyYaml, sluiceYaml];
export const jsonLinesFormats = [beads];
