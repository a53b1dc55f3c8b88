import { overheadScenario } from '../harness/overhead.mjs';

export const large = overheadScenario({ fileCount: 10_000, atLeast: 6 });
