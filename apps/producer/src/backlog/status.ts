import type { Task } from './backlog.ts';

type Status = Task['status'];

export const OPEN: Status = { state: 'open' };
export const DONE: Status = { state: 'done' };
export const held = (why: string): Status => ({ state: 'held', why });

/** Any word that is not known to mean open or done holds the task. */
export function statusOfWord(word: string): Status {
  const plain = word
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
  if (/^(?:open|ready|to ?do|pending|not started)$/.test(plain)) return OPEN;
  if (/^(?:done|completed?|closed)$/.test(plain)) return DONE;
  return held(`its status is ${plain || word}`);
}
