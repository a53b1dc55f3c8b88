import { matchesAny } from '#shared/claims';
import { UserError } from '#shared/errors';
import { projectCommands } from '#shared/roles';
import { loadBacklog } from '../backlog/load.ts';
import { type History, completedDigests, readHistory } from '../branch/history.ts';
import { readWorkingState, takeable, workingStateWarnings } from '../branch/uncommitted.ts';
import type { Context } from '../context.ts';
import { type Plan, makePlan } from './plan.ts';

/** What the backlog and the repository say before a run. */
export interface Survey {
  plan: Plan;
  history: History;
  /** The uncommitted files that a claim can bring into a cycle. */
  uncommitted: string[];
  warnings: string[];
  /** Reads the backlog again. */
  replan: () => Promise<Plan>;
  /** This survey, or a new one if an earlier producer has moved the result branch since. */
  refreshed(): Promise<Survey>;
}

/** Writes nothing. `only` holds the ids from `--task`. */
export async function survey(context: Context, only: readonly string[]): Promise<Survey> {
  const { checkout, settings } = context;
  const { root } = checkout;
  if (checkout.branch?.startsWith('sluice/')) {
    const own = checkout.branch.slice('sluice/'.length);
    throw new UserError(
      `${checkout.branch} is Sluice's result branch, and it is checked out. Switch back to your own: git switch ${own}`,
    );
  }
  const load = (tasks: string | undefined) => loadBacklog({ root, tasks, tag: settings.tasks_tag });
  const [history, working, backlog] = await Promise.all([
    readHistory(checkout),
    readWorkingState(checkout),
    load(settings.tasks),
  ]);
  const completed = completedDigests(history);
  const input = { root, settings, only, isCompleted: (digest: string) => completed.has(digest) };
  const plan = makePlan({ ...input, backlog });

  const uncommitted = takeable(working.uncommitted, settings, backlog.paths);
  const claims =
    uncommitted.length > 0 ? plan.outline.tasks.flatMap(({ state, claim }) => (state === 'open' ? claim : [])) : [];
  const isClaimed = matchesAny([...new Set(claims)]);
  const warnings = [
    ...context.warnings,
    ...workingStateWarnings(
      working.drift,
      uncommitted.filter((path) => !isClaimed(path)),
    ),
    ...plan.warnings,
  ];
  if (settings.validation && projectCommands(settings).length === 0) {
    warnings.push(
      'No `validate` command is set, so no tests of the project gate the work. Add one to sluice.yaml, as in: validate: [npm test]',
    );
  }
  const result: Survey = {
    plan,
    history,
    uncommitted,
    warnings,
    replan: async () => makePlan({ ...input, backlog: await load(backlog.source) }),
    async refreshed() {
      const tip = await checkout.git.resolve(`refs/heads/${history.branch}`);
      return tip === history.tip ? result : survey(context, only);
    },
  };
  return result;
}
