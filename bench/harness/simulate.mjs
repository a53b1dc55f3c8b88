/**
 * Seconds that the tasks take with no overhead, when a free slot always gets the ready task with the longest chain of
 * dependants. `weigh` gives a task's length in a chain. Ties go by file order, and a task needs only earlier ones.
 */
export function longestChainFirst(tasks, slots, weigh) {
  const chains = new Map();
  for (const task of tasks.toReversed()) {
    const dependants = tasks.filter(({ needs = [] }) => needs.includes(task.id));
    chains.set(task, weigh(task) + Math.max(0, ...dependants.map((dependant) => chains.get(dependant))));
  }
  const ends = new Map();
  for (let now = 0; ; now = Math.min(...[...ends.values()].filter((end) => end > now))) {
    const free = slots - [...ends.values()].filter((end) => end > now).length;
    const ready = tasks.filter(({ id, needs = [] }) => !ends.has(id) && needs.every((need) => ends.get(need) <= now));
    ready.sort((a, b) => chains.get(b) - chains.get(a));
    for (const { id, seconds } of ready.slice(0, free)) ends.set(id, now + seconds);
    if (ends.size === tasks.length) return Math.max(...ends.values());
  }
}
