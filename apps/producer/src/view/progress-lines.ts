import type { LedgerEvent } from '#shared/ledger/events';
import type { Change, TaskRecord, TaskStatus } from '#shared/ledger/state';
import type { Lane } from '#shared/protocol/events';
import { head, oneLine } from '#shared/text';
import { type Style, duration, paint, shortCommit } from './format.ts';

/** What an event means for someone who is watching, as plain lines. */
export function progressLines(event: LedgerEvent, change: Change): string[] {
  switch (event.type) {
    case 'lane':
      return event.lane.end ? [`${oneLine(event.taskId)}: ${describeLane(event.lane)}`] : [];
    case 'started':
      return (change.tasks ?? []).map(
        ({ task, resume }) =>
          `${oneLine(task.id)}: ${resume ? 'resumed' : 'started'}: ${head(oneLine(task.title), 100)}`,
      );
    case 'dispatched':
      return [];
    case 'landing-started':
      return change.run?.base === 'unchecked' ? ['Checking setup and validation on the base.'] : [];
    case 'warned':
      return [`warning: ${event.warning}`];
    case 'cancelled':
      return [`Ending: ${head(oneLine(event.ending.reason), 200)}`];
    case 'run-ended':
      return [];
    default:
      return (change.tasks ?? []).map((record) => statusLine(record, event));
  }
}

export function describeLane({
  role,
  agent,
  round,
  candidate,
  end,
  verdict,
  startedAt,
  endedAt = startedAt,
}: Lane): string {
  const who = `${role}${candidate ? ` #${candidate}` : ''} (${agent})${round > 0 ? `, repair ${round}` : ''}`;
  return oneLine(
    `${who}: ${end ? `${verdict ?? end} after ${duration((endedAt - startedAt) / 1000)}` : 'no end reported'}`,
  );
}

export const statusLine = (record: TaskRecord, event?: LedgerEvent): string =>
  `${oneLine(record.task.id)}: ${describeStatus(record, event)}`;

const MARKS: Partial<Record<TaskStatus['state'], [Style, string]>> = {
  completed: ['green', '✓'],
  deferred: ['red', '✗'],
  returned: ['yellow', '↻'],
  ready: ['yellow', '↻'],
  skipped: ['dim', '-'],
};

/** The line that stays above the live view when a task leaves it. None for a step that its row shows. */
export function partingLines(record: TaskRecord, event?: LedgerEvent): string[] {
  const mark = MARKS[record.status.state];
  if (!mark) return [];
  const { id, title } = record.task;
  const name = paint('dim', head(oneLine(title), 100), process.stderr);
  return [`${paint(...mark, process.stderr)} ${oneLine(id)}: ${describeStatus(record, event)}  ${name}`];
}

function describeStatus({ status, resume }: TaskRecord, event?: LedgerEvent): string {
  switch (status.state) {
    case 'cycling':
      return 'started';
    case 'gated':
      return 'passed the gate';
    case 'completed':
      return `landed as ${shortCommit(status.commit)}`;
    case 'deferred':
      return `deferred (${status.reason}): ${head(oneLine(status.detail), 160)}`;
    case 'returned':
      return `sent back for repair: ${head(oneLine(resume?.feedback ?? ''), 160)}`;
    case 'skipped':
      return 'skipped';
    default:
      return event?.type === 'lost'
        ? 'its worker is gone; ready again'
        : event?.type === 'interrupted'
          ? 'interrupted; its work is saved'
          : 'ready again';
  }
}
