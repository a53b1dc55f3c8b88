import type { Reason } from '#shared/protocol/work';
import { oneLine, plural, shellWord } from '#shared/text';
import type { Report } from '../report/report.ts';
import type { TaskReport } from '../report/task-reports.ts';

export interface Step {
  command: string;
  why: string;
}

/** A command about one task that can be pasted into a shell, whatever the id. */
export function commandFor(verb: string, id: string, { flags = '', more = '' } = {}): string {
  const words = [shellWord(oneLine(id)), more];
  const rest = id.startsWith('-') ? [flags, '--', ...words] : [...words, flags];
  return ['sluice', verb, ...rest].filter(Boolean).join(' ');
}

/** What makes another attempt worth its cost. */
const RETRY_WHEN: Record<Exclude<Reason, 'no-change' | 'needs-selection'>, string> = {
  review: 'try again; --note gives the agent a hint',
  validation: 'try again; --note gives the agent a hint',
  scope: "try again, after widening the task's files if it needs them",
  privacy: 'try again; --note tells the agent what to leave out',
  conflict: 'try again on the new tip',
  'agent-error': 'try again',
  timeout: 'try again, with more time or a smaller task',
  recovery: 'try again',
};

/** Deferred, and not just waiting for a person's word. */
export const isFailure = ({ reason }: TaskReport): boolean => reason !== undefined && reason in RETRY_WHEN;

/** What a person can do about a task that will not go on by itself. */
export function stepsFor({ id, state, reason, detail, candidates }: TaskReport): Step[] {
  const step = (verb: string, why: string, rest?: Parameters<typeof commandFor>[2]) => ({
    command: commandFor(verb, id, rest),
    why,
  });
  if (state === 'held' && detail === 'skipped') return [step('retry', 'take it up again')];
  if (reason === undefined) return [];
  if (reason === 'no-change') {
    return [
      step('retry', 'answer it', { flags: '--note "…"' }),
      step('skip', 'if there is nothing to do', { flags: '--done' }),
    ];
  }
  if (reason === 'needs-selection') {
    return (candidates ?? [])
      .filter(({ passed }) => passed)
      .flatMap(({ number, agent }) => [
        step('show', `see the work of ${oneLine(agent)}`, { flags: `--candidate ${number}` }),
        step('pick', 'land it', { more: String(number) }),
      ]);
  }
  return [step('retry', RETRY_WHEN[reason])];
}

/** What to do about the run as a whole. `unshipped` counts the tasks that the user's branch lacks. */
export function stepsAfter(report: Report, unshipped: number): Step[] {
  if (report.decision === 'running') return [{ command: 'sluice status --watch', why: 'follow the run' }];
  const open = report.tasks.filter(({ state }) => state === 'ready' || state === 'running').length;
  const failed = report.tasks.filter(isFailure).length;
  const steps = [
    unshipped > 0 && { command: 'sluice ship', why: `merge ${plural(unshipped, 'task')} from ${report.branch}` },
    open > 0 && { command: 'sluice run', why: `go on: ${plural(open, 'task')} can start` },
    open === 0 && failed > 0 && { command: 'sluice run', why: 'try the deferred tasks again' },
  ];
  return steps.filter((step) => step !== false);
}
