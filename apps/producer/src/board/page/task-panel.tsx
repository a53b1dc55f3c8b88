import { useEffect, useRef } from 'preact/hooks';
import type { TaskDetail } from '../task-detail.ts';
import { Diff } from './diff.tsx';
import { Evidence } from './evidence.tsx';
import { useLive } from './live.ts';
import { Log } from './log.tsx';
import { Command, Facts, Problem, Tabs, classes } from './parts.tsx';
import { type Route, TABS, linkTo } from './route.ts';

export function TaskPanel({ id, tab }: { id: string; tab: Route['tab'] }) {
  const { data: task, problem } = useLive<TaskDetail>('task', { task: id });
  const panel = useRef<HTMLElement>(null);
  useEffect(() => panel.current?.focus({ preventScroll: true }), []);
  return (
    <aside ref={panel} tabIndex={-1} aria-label="Task" class={classes(Boolean(task?.candidates.length) && 'wide')}>
      <div class="headline">
        <h2>{task?.title ?? id}</h2>
        {task && <span class={`pill ${task.state}`}>{[task.state, task.note].filter(Boolean).join(': ')}</span>}
        <a href={linkTo({ task: undefined })} aria-label="Close" title="Close (Esc)">
          ✕
        </a>
      </div>
      <Tabs name="tab" choices={TABS} current={tab} />
      {!task && <Problem text={problem} />}
      {task && tab === 'log' && <Log task={id} />}
      {task && tab !== 'log' && (
        <div class="scroll">
          {tab === 'summary' && <Summary task={task} />}
          {task.candidates.length > 0 && <Candidates task={task} withEvidence={tab === 'summary'} />}
          {task.candidates.length === 0 &&
            (tab === 'diff' ? <Diff task={id} commit={task.commit} /> : <Evidence evidence={task.evidence} />)}
          {tab === 'summary' && task.lanes.length > 0 && <Lanes lanes={task.lanes} />}
        </div>
      )}
    </aside>
  );
}

const Summary = ({ task }: { task: TaskDetail }) => (
  <>
    <Facts facts={[['Task', task.id], ...task.facts]} />
    {task.needs.length > 0 && (
      <p class="needs">
        Depends on
        {task.needs.map((id) => (
          <a key={id} href={linkTo({ task: id })}>
            {id}
          </a>
        ))}
      </p>
    )}
    {task.detail && <p class={`notice ${task.state}`}>{task.detail}</p>}
    {task.retry && !task.candidates.some(({ pick }) => pick) && <Command line={task.retry} />}
  </>
);

const Candidates = ({ task, withEvidence }: { task: TaskDetail; withEvidence: boolean }) => (
  <div class="candidates">
    {task.candidates.map(({ number, agent, cost, pick, problem, evidence, commit }) => (
      <section key={number} aria-label={`Candidate ${number}`}>
        <h3>
          Candidate {number} · {agent} <small>{cost}</small>
        </h3>
        {pick && <Command line={pick} />}
        {problem && <p class="notice deferred">{problem}</p>}
        {withEvidence && <Evidence evidence={evidence} />}
        <Diff task={task.id} candidate={number} commit={commit} />
      </section>
    ))}
  </div>
);

const COLUMNS = ['role', 'agent', 'round', 'result', 'time', 'cost'] as const;

const Lanes = ({ lanes }: Pick<TaskDetail, 'lanes'>) => (
  <table>
    <caption>Lanes</caption>
    <thead>
      <tr>
        {COLUMNS.map((column) => (
          <th key={column}>{column}</th>
        ))}
      </tr>
    </thead>
    <tbody>
      {lanes.map((lane, index) => (
        <tr key={index} title={`On ${lane.worker}`}>
          {COLUMNS.map((column) => (
            <td key={column}>{lane[column]}</td>
          ))}
        </tr>
      ))}
    </tbody>
  </table>
);
