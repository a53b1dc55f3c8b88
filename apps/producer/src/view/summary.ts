import { head, oneLine, printable, tail } from '#shared/text';
import type { Report } from '../report/report.ts';
import type { TaskReport, TaskState } from '../report/task-reports.ts';
import { describeUsage, duration, shortCommit } from './format.ts';
import { type Step, commandFor, isFailure, stepsAfter, stepsFor } from './next-steps.ts';

/** What a run comes to, before it is set as text or Markdown. No control code is left in it. */
export interface Summary {
  decision: Report['decision'];
  reason: string;
  facts: string;
  waits: string[];
  groups: Group[];
  warnings: string[];
  next: Step[];
}

export interface Group {
  heading: string;
  count: number;
  /** The first few. */
  entries: Entry[];
}

export interface Entry {
  id: string;
  title: string;
  aside: string;
  /** What an agent or a check said. */
  quote: string;
  steps: Step[];
}

/** How many tasks of a group are listed. */
const MOST = { toActOn: 50, landed: 20, others: 5 };
const QUOTE = { lines: 12, characters: 1500 };

/** `unshipped` counts the tasks on the result branch that the user's branch lacks. */
export function summarize(report: Report, unshipped: number): Summary {
  const inState = (state: TaskState) => report.tasks.filter((task) => task.state === state);
  const deferred = inState('deferred');
  const questions = deferred.filter(({ reason }) => reason === 'no-change');
  const choices = deferred.filter(({ reason }) => reason === 'needs-selection');
  const failures = deferred.filter(isFailure);
  const groups = [
    group(`Landed on ${oneLine(report.branch)}`, inState('completed'), MOST.landed),
    group(report.decision === 'running' ? 'Running' : 'Interrupted', inState('running'), MOST.toActOn),
    group('Ready', inState('ready'), MOST.others),
    group('Waiting', inState('waiting'), MOST.others),
    group('Held', inState('held'), MOST.others),
    // Last, because the end of the output is what a terminal shows.
    group('Did not land', failures, MOST.toActOn),
    group('Needs a choice', choices, MOST.toActOn),
    group('Needs an answer', questions, MOST.toActOn),
  ];
  const permits = report.permits && `${report.permits.in_use} of ${report.permits.limit} permits in use`;
  const facts = [duration(report.seconds ?? 0), describeUsage(report.usage), permits, `run ${report.run_id}`];
  return {
    decision: report.decision,
    reason: printable(report.reason).trim(),
    facts: facts.filter(Boolean).join(', '),
    waits: (report.waits ?? []).map(oneLine),
    groups: groups.filter(({ count }) => count > 0),
    warnings: report.warnings.map(printable),
    next: stepsAfter(report, unshipped),
  };
}

const group = (heading: string, tasks: TaskReport[], most: number): Group => ({
  heading,
  count: tasks.length,
  entries: tasks.slice(0, most).map(entryOf),
});

function entryOf(task: TaskReport): Entry {
  const { id, state, reason, detail = '', commit, part_of: leader, usage } = task;
  const isOwnFailure = state === 'deferred' && leader === undefined;
  const facts = [
    commit && shortCommit(commit),
    state === 'deferred' ? reason : head(detail, 200),
    state === 'deferred' && task.branch && `work on ${task.branch}`,
    leader !== undefined && `together with ${leader}`,
    typeof usage?.cost_usd === 'number' && describeUsage({ ...usage, tokens: null }),
  ];
  return {
    id: oneLine(id),
    title: head(oneLine(task.title), 80),
    aside: oneLine(facts.filter(Boolean).join(', ')),
    quote: isOwnFailure && reason !== 'needs-selection' ? excerpt(detail) : '',
    steps: leader === undefined ? [...lookAt(task), ...stepsFor(task)] : [],
  };
}

function lookAt({ id, reason, detail = '' }: TaskReport): Step[] {
  if (reason === undefined || reason === 'needs-selection') return [];
  if (reason === 'agent-error' || reason === 'timeout' || reason === 'recovery')
    return [{ command: commandFor('logs', id), why: 'see what happened' }];
  if (reason !== 'no-change') return [{ command: commandFor('show', id), why: 'see the verdicts and the diff' }];
  return excerpt(detail) === printable(detail).trim() ? [] : [{ command: commandFor('show', id), why: 'read it all' }];
}

/** The start names what failed. The end holds the error, or the question. */
function excerpt(detail: string): string {
  const lines = printable(detail).trim().split('\n');
  const kept = lines.length > QUOTE.lines ? [...lines.slice(0, 3), '…', ...lines.slice(4 - QUOTE.lines)] : lines;
  const text = kept.join('\n');
  const third = QUOTE.characters / 3;
  return text.length > QUOTE.characters ? `${head(text, third)}\n${tail(text, 2 * third)}` : text;
}
