import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { LogWindow } from '../log-window.ts';
import { useLive } from './live.ts';
import { Problem } from './parts.tsx';
import { withFields } from './route.ts';

const AT_END_PIXELS = 24;

/** Follows the end of a log until the reader scrolls up. Without a task, it is the log of landings. */
export function Log({ task }: { task?: string }) {
  const [before, setBefore] = useState<number>();
  const { data: log, problem } = useLive<LogWindow>('log', { task, before });
  const box = useRef<HTMLPreElement>(null);
  const isFollowing = before === undefined;
  useLayoutEffect(() => box.current?.scrollTo(0, box.current.scrollHeight), [log?.end]);
  if (!log) return <Problem text={problem} />;
  if (log.size === 0) return <p class="empty">Nothing has been logged on this machine.</p>;

  const onScroll = ({ scrollHeight, scrollTop, clientHeight }: HTMLElement) => {
    const isAtEnd = scrollHeight - scrollTop - clientHeight < AT_END_PIXELS;
    if (!isAtEnd) setBefore(before ?? log.end);
    else if (log.end === log.size && before === log.end) setBefore(undefined);
  };
  const follow = () => {
    box.current?.scrollTo(0, box.current.scrollHeight);
    setBefore(undefined);
  };
  return (
    <>
      <div class="tools">
        <button type="button" disabled={log.start === 0} onClick={() => setBefore(log.start)}>
          Earlier
        </button>
        <button type="button" aria-pressed={isFollowing} onClick={follow}>
          {isFollowing ? 'Following' : 'Follow'}
        </button>
        <small class="spacer">{`Bytes ${log.start.toLocaleString()} to ${log.end.toLocaleString()} of ${log.size.toLocaleString()}`}</small>
        <a href={`/api/log.txt?${withFields('', { task })}`}>Download</a>
      </div>
      <pre ref={box} class="log scroll" tabIndex={0} onScroll={(event) => onScroll(event.currentTarget)}>
        {log.text}
      </pre>
    </>
  );
}
