import { overheadScenario } from '../harness/overhead.mjs';

export const small = overheadScenario({ fileCount: 200, atLeast: 2 });
