import { render } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Overview, TaskRow } from '../overview.ts';
import { Graph } from './graph.tsx';
import { Header } from './header.tsx';
import { useShortcuts } from './keys.ts';
import { useLive } from './live.ts';
import { Log } from './log.tsx';
import { Problem, Tabs } from './parts.tsx';
import { type Route, VIEWS, go, useRoute } from './route.ts';
import { TaskList } from './task-list.tsx';
import { TaskPanel } from './task-panel.tsx';
import { Timeline } from './timeline.tsx';

function Page() {
  const { data: run, problem } = useLive<Overview>('run');
  const route = useRoute();
  const [search, setSearch] = useState('');
  const words = search.trim().toLowerCase();
  const matches = ({ id, title, state }: TaskRow) =>
    (!route.state || state === route.state) && `${id} ${title}`.toLowerCase().includes(words);
  const found = run?.tasks.filter(matches) ?? [];
  useShortcuts(route, found);
  useEffect(() => {
    if (run) document.title = `${run.decision} · ${run.branch} · Sluice`;
  }, [run]);

  if (!run) return problem ? <Problem text={problem} /> : <p class="empty">Loading…</p>;
  return (
    <>
      <Problem text={problem} />
      <Header run={run} route={route} />
      <div class="panes">
        <main>
          <div class="bar">
            <Tabs name="view" choices={VIEWS} current={route.view} />
            <input
              id="search"
              type="search"
              aria-label="Find a task"
              placeholder="Find a task  /"
              onInput={(event) => setSearch(event.currentTarget.value)}
              onKeyDown={(event) => event.key === 'Enter' && found[0] && go({ task: found[0].id })}
            />
          </div>
          <View run={run} route={route} found={found} />
        </main>
        {route.task !== undefined && <TaskPanel key={route.task} id={route.task} tab={route.tab} />}
      </div>
    </>
  );
}

function View({ run, route, found }: { run: Overview; route: Route; found: TaskRow[] }) {
  switch (route.view) {
    case 'graph':
      return <Graph run={run} found={new Set(found)} selected={route.task} />;
    case 'tasks':
      return <TaskList tasks={found} selected={route.task} />;
    case 'timeline':
      return <Timeline found={new Set(found.map(({ id }) => id))} selected={route.task} />;
    case 'landings':
      return <Log />;
  }
}

render(<Page />, document.body);
