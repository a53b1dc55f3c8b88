import type { Decision } from '../../report/report.ts';
import type { TaskState } from '../../report/task-reports.ts';
import type { Overview } from '../overview.ts';
import { Facts, SIGNS, Sign } from './parts.tsx';
import { type Route, linkTo } from './route.ts';

const TONES: Record<Decision, TaskState> = {
  planned: 'ready',
  running: 'running',
  'limit-reached': 'completed',
  drained: 'completed',
  partial: 'deferred',
  blocked: 'deferred',
  stopped: 'held',
};

export function Header({ run, route }: { run: Overview; route: Route }) {
  const countOf = (state: TaskState) => run.tasks.filter((task) => task.state === state).length;
  const present = (Object.keys(SIGNS) as TaskState[]).filter(countOf);
  const finished = countOf('completed') + countOf('done');
  return (
    <header>
      <div class="headline">
        <img src="/icon.svg" alt="Sluice" width="26" height="26" />
        <h1>{run.branch}</h1>
        <span class={`pill ${TONES[run.decision]}`} role="status">
          {run.decision}
        </span>
        <span class="reason">{run.reason}</span>
        <a href="/queues">Queues</a>
      </div>
      <div
        class="progress"
        role="progressbar"
        aria-label="Finished"
        aria-valuenow={finished}
        aria-valuemax={run.tasks.length}
      >
        {present.map((state) => (
          <span key={state} class={state} style={{ flexGrow: countOf(state) }} />
        ))}
      </div>
      <div class="tally">
        <nav aria-label="Filter by state">
          {present.map((state) => (
            <a
              key={state}
              href={linkTo({ state: route.state === state ? undefined : state })}
              aria-current={route.state === state}
            >
              <Sign state={state} /> {countOf(state)} {state}
            </a>
          ))}
          {route.state && <a href={linkTo({ state: undefined })}>Show all</a>}
        </nav>
        <Facts facts={[['Finished', `${finished} of ${run.tasks.length}`], ...run.facts]} />
      </div>
      {run.waits.map((wait) => (
        <p key={wait} class="notice running">
          {wait}
        </p>
      ))}
      {run.warnings.length > 0 && (
        <details class="notice running">
          <summary>Warnings ({run.warnings.length})</summary>
          {run.warnings.map((warning, index) => (
            <p key={index}>{warning}</p>
          ))}
        </details>
      )}
    </header>
  );
}
