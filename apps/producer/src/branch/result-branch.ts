import { UserError } from '#shared/errors';
import { completionTrailers } from '#shared/git/trailers';
import { type Commit, type History, commitsBetween, completionsOf } from './history.ts';
import { type Footing, findFooting } from './replay.ts';
import type { UserRepository } from './user-repository.ts';

/** `sluice/<the user's branch>`, for the length of a run. Nothing is written until something is published. */
export class ResultBranch {
  readonly name: string;
  readonly repository: UserRepository;
  /** What cycles start from and landings build on. */
  tip: string;
  /** Where the ref is, as far as this producer knows. */
  #published: string | undefined;
  #footing: Footing | undefined;

  private constructor(repository: UserRepository, history: History, footing: Footing) {
    this.name = history.branch;
    this.repository = repository;
    this.tip = footing.tip;
    this.#published = history.tip;
    this.#footing = footing.rewritten ? footing : undefined;
  }

  static async open(repository: UserRepository, history: History): Promise<ResultBranch> {
    await refuseNameClash(repository, history.branch);
    const branch = new ResultBranch(repository, history, await findFooting(repository, history));
    await branch.#refuseIfCheckedOut();
    return branch;
  }

  /** Whether the user's branch has moved, so that the ref has yet to follow. */
  get isReplayed(): boolean {
    return this.#footing !== undefined;
  }

  /** Publishes a replay, once its tip is known to be green. The old tip stays under a ref. */
  async settle(isStillOpen: (digest: string) => boolean): Promise<void> {
    const { repository } = this;
    const [footing, old] = [this.#footing, this.#published];
    if (!footing || !old) return;
    const unrecorded = completionsOf(footing.shippedByHand).filter(({ digest }) => isStillOpen(digest));
    if (unrecorded.length > 0)
      await repository.record('Shipped by hand', unrecorded.map(completionTrailers).join('\n'));
    await repository.refs.set(`refs/sluice/replaced/${old}`, old);
    await this.prepare(this.tip);
    if (this.tip === repository.checkout.head) {
      await repository.refs.delete(this.#ref, old);
      this.#published = undefined;
    } else await this.publish(this.tip);
    this.#footing = undefined;
  }

  /** Whether the ref is already at a commit with the same parent and files. */
  async holds(commit: string): Promise<boolean> {
    return this.#published !== undefined && this.repository.clone.areAlike(this.#published, commit);
  }

  /** The slow half of publishing. It changes no ref. */
  async prepare(commit: string): Promise<void> {
    await Promise.all([this.#refuseIfCheckedOut(), this.repository.receive(commit, [this.#published])]);
  }

  /** The commit point. Throws if the ref is not where this producer left it. */
  async publish(commit: string, tip = commit): Promise<void> {
    await this.repository.refs.swap(this.#ref, commit, this.#published);
    this.#published = commit;
    this.tip = tip;
  }

  /**
   * After a failed `publish`: follows the ref if an earlier producer, waking up, has landed work on this tip.
   * Returns those commits. Any other change to the branch is the user's, and an error.
   */
  async catchUp(cause: unknown): Promise<Commit[]> {
    const { checkout, clone } = this.repository;
    const actual = await checkout.git.resolve(this.#ref);
    if (actual === this.#published) throw cause;
    if (!actual) throw new UserError(`${this.name} was deleted during the run`);
    const commits = await commitsBetween(checkout.git, this.tip, actual);
    if (commits[0]?.parent !== this.tip || commits.some(({ kind }) => kind !== 'task' && kind !== 'taken')) {
      throw new UserError(`${this.name} was changed during the run. Merge it with \`sluice ship\`, then run again`);
    }
    await clone.fetch(checkout.root, [actual]);
    this.tip = actual;
    this.#published = actual;
    return commits;
  }

  async #refuseIfCheckedOut(): Promise<void> {
    const place = (await this.repository.inspect(this.name))?.checkedOutAt;
    if (place)
      throw new UserError(
        `${this.name} is checked out in ${place}, so Sluice cannot move it. Switch to another branch there, then run again`,
      );
  }

  get #ref(): string {
    return `refs/heads/${this.name}`;
  }
}

async function refuseNameClash({ checkout }: UserRepository, name: string): Promise<void> {
  const branches = await checkout.git.text(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads/sluice']);
  const clash = branches
    .split('\n')
    .find((other) => other && (name.startsWith(`${other}/`) || other.startsWith(`${name}/`)));
  if (clash)
    throw new UserError(`git cannot have ${name} beside your branch ${clash}. Rename that one with \`git branch -m\`.`);
}
