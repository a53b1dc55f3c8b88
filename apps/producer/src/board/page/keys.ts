import { useEffect, useLayoutEffect } from 'preact/hooks';
import type { TaskRow } from '../overview.ts';
import { type Route, TABS, VIEWS, go } from './route.ts';

export function useShortcuts(route: Route, tasks: TaskRow[]): void {
  useLayoutEffect(() => {
    const step = (by: number) => {
      const next = tasks[tasks.findIndex(({ id }) => id === route.task) + by];
      if (next) go({ task: next.id });
    };
    const actions: Record<string, () => void> = {
      j: () => step(1),
      k: () => step(-1),
      '/': () => document.getElementById('search')?.focus(),
      Escape: () => go({ task: undefined }),
      ...Object.fromEntries(VIEWS.map((view, index) => [index + 1, () => go({ view })])),
      ...Object.fromEntries(TABS.map((tab) => [tab[0], () => go({ tab })])),
    };
    const onKey = (event: KeyboardEvent) => {
      const action = actions[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.target instanceof HTMLInputElement) {
        if (event.key === 'Escape') event.target.blur();
        return;
      }
      event.preventDefault();
      action();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [route.task, tasks]);

  useEffect(() => {
    document.querySelector('main .selected')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [route.task, route.view, tasks.length > 0]);
}
