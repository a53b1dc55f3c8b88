import { growthScenario } from '../harness/growth.mjs';
import { resultPath } from '../harness/tasks.mjs';

const FILES = 200;

export const edits = growthScenario({
  what: `edit the same ${FILES} files in turn`,
  vary: (index) => ({ path: resultPath(index % FILES) }),
  files: Object.fromEntries(Array.from({ length: FILES }, (_, index) => [resultPath(index), `File ${index}\n`])),
});
