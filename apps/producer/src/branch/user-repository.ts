import type { Checkout } from '#shared/git/checkout';
import type { Clone } from '#shared/git/clone';
import { Refs } from '#shared/git/refs';
import { recordRefOf } from './history.ts';

/** The only way in which Sluice writes to the user's repository, `ship` aside: objects and refs. */
export class UserRepository implements AsyncDisposable {
  readonly checkout: Checkout;
  readonly clone: Clone;
  readonly author: string;
  readonly refs: Refs;

  constructor(checkout: Checkout, clone: Clone, author: string) {
    this.checkout = checkout;
    this.clone = clone;
    this.author = author;
    this.refs = new Refs(checkout.git);
  }

  /** Copies a commit from Sluice's clone. `known` commits are in both already. */
  async receive(commit: string, known: readonly (string | undefined)[] = []): Promise<void> {
    const excluded = [this.checkout.head, ...known].flatMap((one) => (one ? [`^${one}\n`] : []));
    const pack = ['pack-objects', '--quiet', '--revs', '--stdout', '--window=0', '--threads=1'];
    const { stdout } = await this.clone.git.run(pack, { input: `${commit}\n${excluded.join('')}` });
    await this.checkout.git.run(['unpack-objects', '-q'], { input: stdout });
  }

  /** A branch's tip, and the worktree that has it checked out. */
  async inspect(branch: string): Promise<{ tip: string; checkedOutAt: string | undefined } | undefined> {
    const ref = `refs/heads/${branch}`;
    const lines = await this.checkout.git.text([
      'for-each-ref',
      '--format=%(refname) %(objectname) %(worktreepath)',
      ref,
    ]);
    const [name, tip = '', ...path] = lines.split(' ');
    return name === ref ? { tip, checkedOutAt: path.join(' ') || undefined } : undefined;
  }

  /** Adds trailers to the record of the user's branch. */
  async record(subject: string, trailers: string): Promise<void> {
    const { git } = this.checkout;
    const ref = recordRefOf(this.checkout);
    const previous = await git.resolve(ref);
    if (previous) await this.clone.fetch(this.checkout.root, [previous]);
    const tree = await this.clone.git.text(['mktree']);
    const message = `${subject}\n\n${trailers}`;
    const commit = await this.clone.commit({ tree, parents: previous ? [previous] : [], message, author: this.author });
    await this.receive(commit, [previous]);
    await this.refs.swap(ref, commit, previous);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([this.refs.close(), this.clone.close()]);
  }
}
