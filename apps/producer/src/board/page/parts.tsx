import type { TaskState } from '../../report/task-reports.ts';
import type { Fact } from '../overview.ts';
import { linkTo } from './route.ts';

/** Each state has a sign as well as a colour. The order is that of the progress bar. */
export const SIGNS: Record<TaskState, string> = {
  done: '✓',
  completed: '✓',
  deferred: '✕',
  running: '●',
  ready: '○',
  waiting: '…',
  held: '–',
};

export const classes = (...names: (string | false | undefined)[]): string => names.filter(Boolean).join(' ');

export const Sign = ({ state }: { state: TaskState }) => (
  <span class={`sign ${state}`} aria-hidden="true">
    {SIGNS[state]}
  </span>
);

export const Problem = ({ text }: { text: string | undefined }) =>
  text ? (
    <p class="notice deferred" role="alert">
      {text}
    </p>
  ) : null;

export const Facts = ({ facts }: { facts: Fact[] }) => (
  <dl class="facts">
    {facts.map(([name, value]) => (
      <div key={name}>
        <dt>{name}</dt>
        <dd>{value}</dd>
      </div>
    ))}
  </dl>
);

export const Tabs = (props: { name: 'view' | 'tab'; choices: readonly string[]; current: string }) => (
  <nav class="tabs" aria-label={props.name === 'view' ? 'Views' : 'Parts of the task'}>
    {props.choices.map((choice) => (
      <a key={choice} href={linkTo({ [props.name]: choice })} aria-current={choice === props.current}>
        {choice}
      </a>
    ))}
  </nav>
);

export const Command = ({ line }: { line: string }) => (
  <p class="command">
    <code>{line}</code>
    {isSecureContext && (
      <button type="button" onClick={() => void navigator.clipboard.writeText(line)}>
        Copy
      </button>
    )}
  </p>
);
