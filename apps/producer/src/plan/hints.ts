import type { Task } from '../backlog/backlog.ts';

const ASKS_FOR_FAILURE =
  /\bfailing (\w+ ){0,2}tests?\b|\btests?\b[^.\n]{0,60}\b(must|should|will|expected to) (initially )?fail\b(?! (if|when|on|with|for))|\b(ensure|verify|confirm) (that )?(they|it|(the )?tests?) fails?\b(?! (if|when|on|with|for))|\bred (phase|tests?)\b|\(red\)/i;
const MENDS_FAILURE = /\b(fix|repair|make|resolve|investigate|debug|no)\b[^.\n]{0,30}\bfailing\b/i;

const WRITES_A_TEST =
  /\b(write|add|create)\b.{0,80}( tests?(?![\w/,])|\w[._](test|spec)\.\w|\btest_\w)|\btests? for\b/i;

/** A task that asks for a failing test cannot pass validation alone. Each hint has the line that fixes that. */
export function failingTestHints(open: readonly Task[], isGrouped: (id: string) => boolean): string[] {
  const contexts = new Map<string, boolean>();
  const contextAsks = ({ context }: Task) => {
    if (!contexts.has(context)) contexts.set(context, ASKS_FOR_FAILURE.test(context));
    return contexts.get(context);
  };
  const asks = (task: Task) => {
    const text = `${task.title}\n${task.body}`;
    return ASKS_FOR_FAILURE.test(text)
      ? !MENDS_FAILURE.test(text)
      : WRITES_A_TEST.test(task.title) && contextAsks(task);
  };

  const hints: string[] = [];
  let run: string[] = [];
  const close = (fix: string) => {
    const verb = run.length === 1 ? 'asks' : 'ask';
    const line = `together: [[${[...run, fix].join(', ')}]]`;
    if (run.length > 0)
      hints.push(
        `${run.join(', ')} ${verb} for a failing test, which cannot pass validation alone. Name the task that makes it pass in sluice.yaml, as in: ${line}`,
      );
    run = [];
  };
  for (const task of open.filter(({ id }) => !isGrouped(id))) {
    if (asks(task)) run.push(task.id);
    else if (run.length > 0) close(task.id);
  }
  close('THE_FIX');
  return hints;
}
