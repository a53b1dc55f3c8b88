import { growthScenario } from '../harness/growth.mjs';

export const backlog = growthScenario({ what: 'each add a file, so the repository grows too' });
