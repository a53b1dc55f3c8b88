import { messageOf } from '#shared/errors';
import { safeName } from '#shared/git/refs';
import { kindOf } from '#shared/git/trailers';
import type { Work } from '#shared/protocol/work';
import { Turns } from '#shared/waiting';
import type { UserRepository } from './user-repository.ts';

export const taskBranchOf = (taskId: string): string => `agent/${safeName(taskId)}/cycle`;

/** `agent/<task>/cycle`: where the user finds work that did not land. Written in the background. */
export class TaskBranches {
  readonly #repository: UserRepository;
  readonly #onProblem: (problem: string) => void;
  readonly #turns = new Turns();
  readonly #tips: Map<string, string>;

  private constructor(repository: UserRepository, tips: Map<string, string>, onProblem: (problem: string) => void) {
    this.#repository = repository;
    this.#tips = tips;
    this.#onProblem = onProblem;
  }

  static async open(repository: UserRepository, onProblem: (problem: string) => void): Promise<TaskBranches> {
    const list = ['for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', 'refs/heads/agent/*/cycle'];
    const lines = (await repository.checkout.git.text(list)).split('\n').filter(Boolean);
    const tips = new Map(lines.map((line) => line.split(' ')).map(([name = '', tip = '']) => [name, tip]));
    return new TaskBranches(repository, tips, onProblem);
  }

  /** Points the task's branch at its work, or removes the branch once the task has landed. */
  show(taskId: string, work: Work | undefined): void {
    const name = taskBranchOf(taskId);
    this.#turns
      .take(() => this.#move(name, work?.commit))
      .catch((error: unknown) => {
        const where = work ? ` The work is commit ${work.commit} in ${this.#repository.clone.folder}.` : '';
        this.#onProblem(`${name} was left alone: ${messageOf(error)}.${where}`);
      });
  }

  idle(): Promise<void> {
    return this.#turns.idle();
  }

  async #move(name: string, commit: string | undefined): Promise<void> {
    if (this.#tips.get(name) === commit) return;
    const repository = this.#repository;
    const current = await repository.inspect(name);
    if (current?.checkedOutAt) throw new Error(`it is checked out in ${current.checkedOutAt}`);
    if (current && !(await this.#isOwn(current.tip))) throw new Error('it has a commit that Sluice did not make');

    if (commit) {
      await repository.receive(commit);
      await repository.refs.swap(`refs/heads/${name}`, commit, current?.tip);
      this.#tips.set(name, commit);
    } else {
      if (current) await repository.refs.delete(`refs/heads/${name}`, current.tip);
      this.#tips.delete(name);
    }
  }

  /** A commit that the user amended keeps its message, but is not in Sluice's clone. */
  async #isOwn(tip: string): Promise<boolean> {
    const { clone } = this.#repository;
    if (!(await clone.lookUp(tip))) return false;
    const isSaved = kindOf(await clone.git.text(['log', '-1', '--format=%B', tip])).startsWith('saved');
    if (isSaved) await clone.refs.set(`refs/sluice/shown/${tip}`, tip);
    return isSaved;
  }
}
