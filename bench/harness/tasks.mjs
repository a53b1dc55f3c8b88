import { dirname } from 'node:path';
import { FILES_PER_FOLDER } from './repository.mjs';

/** Tasks t1 to tN. Each waits its `seconds`, then adds a line to a file of its own. `vary` changes the task at an index. */
export const someTasks = (count, vary = () => ({})) =>
  Array.from({ length: count }, (_, index) => ({
    id: `t${index + 1}`,
    path: resultPath(index),
    seconds: 0,
    ...vary(index),
  }));

export const resultPath = (index) => `results/${Math.floor(index / FILES_PER_FOLDER)}/${index}.txt`;

/** The title is all that a script needs to know. */
export const titleOf = ({ id, path, seconds }) => `JOB ${id} ${path} ${seconds}`;

/** With the folders in place, no script has to start `mkdir`. */
export const resultFolders = (tasks) => Object.fromEntries(tasks.map(({ path }) => [`${dirname(path)}/.keep`, '']));

/** The work itself, the same for every contestant, given the title's words as $1 to $4. The stamps start no process. */
export const doTheTask = (shared, extra = '') => `[ "$1" = JOB ] || exit 1
: > "${shared}/stamps/$2.start"
${extra}
[ "$4" = 0 ] || sleep "$4"
echo "done $2" >> "$3"
: > "${shared}/stamps/$2.end"`;
