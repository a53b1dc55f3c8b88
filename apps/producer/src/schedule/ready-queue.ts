import TinyQueue from 'tinyqueue';
import type { Node } from '../plan/graph.ts';

export interface Ticket {
  node: Node;
  turn: number;
  /** The lock for which it last had to step aside. */
  parkedFor?: string;
}

export interface Collision {
  lock: string;
  holder: string;
}

const priorityOf = ({ node }: Ticket) => node.task?.priority ?? Number.MAX_SAFE_INTEGER;

/** Negative if the first has the better claim to a slot, file order aside. */
export const byMerit = (a: Ticket, b: Ticket): number =>
  a.turn - b.turn || priorityOf(a) - priorityOf(b) || b.node.chain - a.node.chain;

export const byRank = (a: Ticket, b: Ticket): number => byMerit(a, b) || a.node.index - b.node.index;

/**
 * Ready tasks, best first. One whose lock is held steps aside into a line for that lock, and the line comes back one
 * ticket at a time. So a thousand tasks that all claim one file cost no more to schedule than any other thousand.
 */
export class ReadyQueue {
  readonly #main = new TinyQueue<Ticket>([], byRank);
  readonly #lines = new Map<string, TinyQueue<Ticket>>();
  readonly #linesBehind = new Map<string, Set<string>>();

  add(ticket: Ticket): void {
    this.#main.push(ticket);
  }

  /** The best ticket that `examine` lets through. Those before it are dropped or parked. */
  peek(examine: (ticket: Ticket) => 'go' | 'drop' | Collision): Ticket | undefined {
    for (let ticket = this.#main.peek(); ticket; ticket = this.#main.peek()) {
      const verdict = examine(ticket);
      if (verdict === 'go') return ticket;
      this.#main.pop();
      const { parkedFor } = ticket;
      if (verdict !== 'drop') this.#park(ticket, verdict);
      if (parkedFor !== undefined && (verdict === 'drop' || verdict.lock !== parkedFor)) this.#advance(parkedFor);
    }
    return undefined;
  }

  /** The task has let go of its locks. */
  release(holder: string): void {
    for (const lock of this.#linesBehind.get(holder) ?? []) this.#advance(lock);
    this.#linesBehind.delete(holder);
  }

  #park(ticket: Ticket, { lock, holder }: Collision): void {
    const line = this.#lines.get(lock) ?? new TinyQueue<Ticket>([], byRank);
    line.push({ ...ticket, parkedFor: lock });
    this.#lines.set(lock, line);
    this.#linesBehind.set(holder, (this.#linesBehind.get(holder) ?? new Set<string>()).add(lock));
  }

  #advance(lock: string): void {
    const next = this.#lines.get(lock)?.pop();
    if (next) this.#main.push(next);
    else this.#lines.delete(lock);
  }
}
