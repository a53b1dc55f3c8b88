import type { Validation } from '#shared/protocol/evidence';
import type { TaskCard } from '#shared/protocol/jobs';
import { at } from '../slots/reset.ts';
import { type Stage, validationCommands } from '../validation/commands.ts';
import { validate } from '../validation/prepare.ts';

/** Validates merged trees for one landing, and never runs commands on a tree that has passed them. */
export class Prover {
  readonly #place: Omit<Stage, 'slot'>;
  readonly #passed = new Set<string>();

  constructor(place: Omit<Stage, 'slot'>) {
    this.#place = place;
  }

  notePassed(tree: string, digests: readonly string[]): void {
    for (const digest of digests) this.#passed.add(`${tree} ${digest}`);
  }

  /** How the commit fails the project's and these tasks' validation. It must fail twice, so a flaky test blames nobody. */
  async failureOf(commit: string, tasks: readonly TaskCard[]): Promise<Validation | undefined> {
    const { workshop } = this.#place;
    const commands = validationCommands(workshop.spec.settings, tasks);
    const tree = await workshop.clone.treeOf(commit);
    if (commands.every(({ digest }) => this.#passed.has(`${tree} ${digest}`))) return undefined;

    using borrowed = await workshop.slots.borrow();
    const run = () => validate({ ...this.#place, slot: borrowed.slot }, at(commit), commands);
    const first = await run();
    const result = first.passed ? first : await run();
    if (!result.passed) return result;
    this.notePassed(
      tree,
      commands.map(({ digest }) => digest),
    );
    return undefined;
  }
}
