import { z } from 'zod';
import { UserError } from '#shared/errors';
import type { Ledger } from '#shared/ledger/state';
import type { PostedEvent } from '#shared/protocol/events';
import { postEvent } from '#shared/redis/events';
import { oneLine, shellWord, someOf } from '#shared/text';
import type { Perform } from '../cli/command.ts';
import { answer } from '../cli/output.ts';
import { type Options, openStore, readContext } from '../context.ts';
import { findTask } from '../plan/find-task.ts';
import { type Plan, cardOf } from '../plan/plan.ts';
import { survey } from '../plan/survey.ts';
import { readSnapshot, readCurrentLedger } from '../report/snapshot.ts';
import { standingOf } from '../schedule/standing.ts';

interface Decision {
  taskIds: string[];
  events: PostedEvent[];
  /** What will now happen, as in "ready again". */
  result: string;
}

export const retry: Perform = (options, ids) =>
  triage(options, (plan, ledger) => {
    if (ids.length === 0 && !options.all) throw new UserError('Name the tasks to try again, or pass --all.');
    const deferred = plan.outline.tasks.filter((task) => {
      const standing = standingOf(task, ledger);
      return standing.state === 'deferred' || (standing.state === 'open' && standing.turn === 2);
    });
    const tasks = [...(options.all ? deferred : []), ...ids.map((id) => findTask(plan.outline.tasks, id))];
    for (const task of tasks) {
      const standing = standingOf(task, ledger);
      const isOurs = task.state === 'open' && standing.state !== 'running' && standing.state !== 'completed';
      if (!isOurs)
        throw new UserError(
          `${oneLine(task.id)} is ${task.why ? `held (${task.why})` : standing.state}, so there is nothing to try again. To have a finished task done again, ship it and reopen it in the backlog.`,
        );
    }
    const note = z.string().optional().parse(options.note);
    const events = tasks.map(
      (task): PostedEvent => ({ type: 'retry', task: cardOf(plan.assignmentOf(task).brief), note }),
    );
    return { taskIds: tasks.map(({ id }) => id), events, result: 'ready again' };
  });

export const skip: Perform = (options, [id = '']) =>
  triage(options, (plan, ledger) => {
    const task = findTask(plan.outline.tasks, id);
    if (task.state === 'done' || standingOf(task, ledger).state === 'completed')
      throw new UserError(`${oneLine(id)} is finished already.`);
    const done = Boolean(options.done);
    const result = `${done ? 'counted as done' : 'set aside'} until \`sluice retry ${shellWord(task.id)}\``;
    return {
      taskIds: [task.id],
      events: [{ type: 'skip', task: cardOf(plan.assignmentOf(task).brief), done }],
      result,
    };
  });

export const pick: Perform = (options, [id = '', choice = '']) =>
  triage(options, (plan, ledger) => {
    const task = findTask(plan.outline.tasks, id);
    const standing = standingOf(task, ledger);
    const status = standing.state === 'deferred' ? standing.record.status : undefined;
    if (status?.state !== 'deferred' || status.reason !== 'needs-selection' || status.token === undefined) {
      throw new UserError(
        `${oneLine(id)} has no candidates that wait for a choice. Those of an earlier attempt cannot be picked.`,
      );
    }
    const passed = (status.candidates ?? []).filter(({ gated }) => gated).map(({ number }) => number);
    const number = Number(choice);
    if (!passed.includes(number))
      throw new UserError(
        `${oneLine(id)} has no candidate "${oneLine(choice)}" that passed the gate. Choose from ${passed.join(', ')}.`,
      );
    return {
      taskIds: [task.id],
      events: [{ type: 'pick', taskId: task.id, token: status.token, number }],
      result: `candidate ${number} will land`,
    };
  });

/** Posts a person's decision about some tasks. The live or the next run acts on it. */
async function triage(options: Options, decide: (plan: Plan, ledger: Ledger) => Decision): Promise<number> {
  const context = await readContext(options);
  await using store = await openStore(context);
  const snapshot = await readSnapshot(store);
  const lastBacklog = options.tasks === undefined ? snapshot?.outline.backlog : undefined;
  const settings = lastBacklog
    ? { ...context.settings, tasks: lastBacklog.source, tasks_tag: lastBacklog.tag }
    : context.settings;
  const { plan } = await survey({ ...context, settings }, []);

  const { taskIds, events, result } = decide(plan, snapshot?.ledger ?? (await readCurrentLedger(store)));
  for (const event of events) await postEvent(store, event);
  const next = snapshot?.isLive ? '' : '\nNext: sluice run';
  answer(options, { task_ids: taskIds, result }, () =>
    taskIds.length > 0 ? `${oneLine(someOf(taskIds, 10))}: ${oneLine(result)}.${next}` : 'No task is deferred.',
  );
  return 0;
}
