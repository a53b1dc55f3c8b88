import { useEffect, useState } from 'preact/hooks';

export const VIEWS = ['graph', 'tasks', 'timeline', 'landings'] as const;
export const TABS = ['summary', 'diff', 'log'] as const;

/** What is open. It lives in the address, so that any view can be linked to. */
export interface Route {
  view: (typeof VIEWS)[number];
  tab: (typeof TABS)[number];
  task: string | undefined;
  state: string | undefined;
}

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const update = () => setHash(location.hash);
    update();
    addEventListener('hashchange', update);
    return () => removeEventListener('hashchange', update);
  }, []);
  const fields = new URLSearchParams(hash.slice(1));
  return {
    view: VIEWS.find((view) => view === fields.get('view')) ?? 'graph',
    tab: TABS.find((tab) => tab === fields.get('tab')) ?? 'summary',
    task: fields.get('task') ?? undefined,
    state: fields.get('state') ?? undefined,
  };
}

export function withFields(query: string, fields: Record<string, string | number | undefined>): string {
  const all = new URLSearchParams(query);
  for (const [name, value] of Object.entries(fields)) {
    if (value === undefined) all.delete(name);
    else all.set(name, String(value));
  }
  return all.toString();
}

export const linkTo = (change: Partial<Route>): string => `#${withFields(location.hash.slice(1), change)}`;

export const go = (change: Partial<Route>): void => location.assign(linkTo(change));
