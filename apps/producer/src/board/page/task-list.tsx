import type { TaskRow } from '../overview.ts';
import { Sign, classes } from './parts.tsx';
import { linkTo } from './route.ts';

export const TaskList = ({ tasks, selected }: { tasks: TaskRow[]; selected: string | undefined }) => (
  <div class="scroll list">
    {tasks.length === 0 && <p class="empty">No task matches.</p>}
    {tasks.map(({ id, title, state, note, cost }) => (
      <a key={id} href={linkTo({ task: id })} class={classes(id === selected && 'selected')}>
        <Sign state={state} />
        <code>{id}</code>
        <span>{title}</span>
        <small>{note ? `${state}: ${note}` : state}</small>
        <small>{cost}</small>
      </a>
    ))}
  </div>
);
