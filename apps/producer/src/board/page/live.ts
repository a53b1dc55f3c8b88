import { useEffect, useState } from 'preact/hooks';
import { withFields } from './route.ts';

const EVERY_MS = 1000;
const PATIENCE_MS = 15_000;
const NO_ANSWER = 'No answer from `sluice board` or its Redis, so this may be out of date. Trying again.';

interface Live<T> {
  data?: T;
  problem?: string;
}

/** Keeps asking the server while the tab is in view. With `once`, it stops at the first answer. */
export function useLive<T>(name: string, query: Parameters<typeof withFields>[1] = {}, once = false): Live<T> {
  const url = `/api/${name}?${withFields('', query)}`;
  const [live, setLive] = useState<Live<T>>({});
  useEffect(() => {
    let isWanted = true;
    let last: string | undefined;
    async function look() {
      if (!isWanted) return;
      if (last === undefined || !document.hidden) {
        const { ok, text } = await ask(url);
        if (!isWanted) return;
        if (text !== last) setLive(({ data }) => (ok ? { data: JSON.parse(text) as T } : { data, problem: text }));
        last = text;
        if (ok && once) return;
      }
      setTimeout(() => void look(), EVERY_MS);
    }
    void look();
    return () => (isWanted = false);
  }, [url, once]);
  return live;
}

async function ask(url: string): Promise<{ ok: boolean; text: string }> {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS) });
    return { ok: response.ok, text: await response.text() };
  } catch {
    return { ok: false, text: NO_ANSWER };
  }
}
