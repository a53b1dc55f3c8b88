// Ends a worker's lanes when the worker cannot: it has died, which closes our stdin, or it let its deadline pass.
import { createInterface } from 'node:readline';
import { endTree } from './end-tree.ts';
import { monotonicNow, type WatchList } from './watch-list.ts';

/** Short, because the lanes' permits are about to pass to others. */
const GRACE_MS = 500;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

let list: WatchList = { lanes: [] };
let timer: NodeJS.Timeout | undefined;

createInterface({ input: process.stdin })
  .on('line', (line) => {
    // The worker died in the middle of this line.
    if (!line.endsWith(']}')) return;
    list = JSON.parse(line) as WatchList;
    clearTimeout(timer);
    if (list.deadline === undefined) return;
    // If it was we who were held up, a newer list is waiting. setImmediate lets it be read first.
    timer = setTimeout(() => setImmediate(endIfLate, list), Math.min(list.deadline - monotonicNow(), LONGEST_TIMER_MS));
  })
  .on('close', () => {
    clearTimeout(timer);
    endLanes();
  });

function endIfLate(late: WatchList): void {
  if (late === list) endLanes();
}

function endLanes(): void {
  const { lanes } = list;
  if (lanes.length === 0) return;
  void endTree({ marks: lanes.map(({ mark }) => mark), leaders: lanes.flatMap(({ pid }) => pid ?? []) }, GRACE_MS);
}
