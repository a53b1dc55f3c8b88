import { claimsOverlap } from '#shared/claims';
import type { Ledger } from '#shared/ledger/state';
import type { Graph, Node } from '../plan/graph.ts';
import type { OutlineTask } from '../plan/outline.ts';
import { type Collision, ReadyQueue, type Ticket, byMerit } from './ready-queue.ts';
import { isFinished, standingOf } from './standing.ts';

/** Says which task is next. It has no clock and no I/O, and an update costs only what depends on that one task. */
export class Scheduler {
  readonly #graph: Graph;
  readonly #ledger: Ledger;
  readonly #locksOf: (task: OutlineTask) => readonly string[];
  readonly #finished = new Set<Node>();
  readonly #unmet = new Map<Node, number>();
  /** The turn with which each task is in the queue. */
  readonly #queued = new Map<Node, number>();
  #queue = new ReadyQueue();

  constructor(graph: Graph, ledger: Ledger, locksOf: (task: OutlineTask) => readonly string[]) {
    this.#graph = graph;
    this.#ledger = ledger;
    this.#locksOf = locksOf;
    this.#rebuild();
  }

  /** Call it after each change to a task's record. */
  update(taskId: string): void {
    if (!this.#ledger.inFlight.has(taskId)) this.#queue.release(taskId);
    const node = this.#graph.byId.get(taskId);
    if (!node?.task) return;
    if (this.#finished.has(node) && !isFinished(standingOf(node.task, this.#ledger))) this.#rebuild();
    else this.#examine(node);
  }

  /** The best task that can start now. It stays next until the ledger says otherwise. */
  next(): OutlineTask | undefined {
    return this.#peek()?.node.task;
  }

  /** How many tasks that are better than the next become ready once these have landed. */
  betterAfter(landing: readonly string[]): number {
    const next = this.#peek();
    const met = new Map<Node, number>();
    for (const id of landing) {
      for (const node of this.#graph.byId.get(id)?.neededBy ?? []) met.set(node, (met.get(node) ?? 0) + 1);
    }
    const released = [...met]
      .filter(([node, count]) => this.#unmet.get(node) === count)
      .map(([node]) => this.#ticketOf(node));
    return released.filter((ticket) => ticket && next && byMerit(ticket, next) < 0).length;
  }

  #peek(): Ticket | undefined {
    return this.#queue.peek((ticket) => {
      const { node, turn } = ticket;
      if (this.#ticketOf(node)?.turn === turn) return this.#collisionOf(ticket) ?? 'go';
      if (this.#queued.get(node) === turn) this.#queued.delete(node);
      return 'drop';
    });
  }

  #collisionOf({ node, parkedFor }: Ticket): Collision | undefined {
    const locks = node.task ? this.#locksOf(node.task) : [];
    for (const lock of parkedFor === undefined ? locks : [parkedFor, ...locks]) {
      for (const [holder, { task }] of this.#ledger.inFlight)
        if (claimsOverlap([lock], task.locks)) return { lock, holder };
    }
    return undefined;
  }

  #ticketOf(node: Node): Ticket | undefined {
    const standing = node.task && standingOf(node.task, this.#ledger);
    return standing?.state === 'open' ? { node, turn: standing.turn } : undefined;
  }

  #rebuild(): void {
    this.#queue = new ReadyQueue();
    this.#queued.clear();
    this.#finished.clear();
    for (const node of this.#graph.nodes) this.#unmet.set(node, node.needs.length);
    for (const node of this.#graph.nodes) this.#examine(node);
  }

  #examine(first: Node): void {
    const nodes = [first];
    for (const node of nodes) {
      if (this.#finished.has(node)) continue;
      const isMet = this.#unmet.get(node) === 0;
      if (node.task ? isFinished(standingOf(node.task, this.#ledger)) : isMet) {
        this.#finished.add(node);
        for (const next of node.neededBy) if (this.#meet(next)) nodes.push(next);
      } else if (isMet) this.#enqueue(node);
    }
  }

  /** One more of the node's needs is met. True if that was the last. */
  #meet(node: Node): boolean {
    const left = (this.#unmet.get(node) ?? 0) - 1;
    this.#unmet.set(node, left);
    return left === 0;
  }

  #enqueue(node: Node): void {
    const ticket = this.#ticketOf(node);
    if (!ticket || this.#queued.get(node) === ticket.turn) return;
    this.#queued.set(node, ticket.turn);
    this.#queue.add(ticket);
  }
}
