import { useState } from 'preact/hooks';
import type { Timeline as Lanes } from '../timeline.ts';
import { useLive } from './live.ts';
import { Problem, classes } from './parts.tsx';
import { linkTo } from './route.ts';

const ROW_HEIGHT = 28;
const ZOOMS = [1, 4, 16, 64];
const KINDS = ['writing', 'reviewing', 'running', 'failed'];
/** In percent of the view. A narrower bar has no room for words. */
const NARROWEST_LABELLED = 2;

export function Timeline({ found, selected }: { found: Set<string>; selected: string | undefined }) {
  const [zoom, setZoom] = useState(1);
  const { data, problem } = useLive<Lanes>('timeline', { zoom });
  if (!data) return <Problem text={problem} />;
  if (data.workers.length === 0) return <p class="empty">No lane has started yet.</p>;
  return (
    <>
      <div class="tools">
        {KINDS.map((kind) => (
          <span key={kind} class={`legend ${kind}`}>
            {kind}
          </span>
        ))}
        <span class="spacer" />
        {ZOOMS.map((times) => (
          <button key={times} type="button" aria-pressed={times === zoom} onClick={() => setZoom(times)}>
            {times}×
          </button>
        ))}
      </div>
      <div class="scroll">
        <div class="timeline" style={{ width: `${zoom * 100}%` }}>
          {data.ticks.map(({ left, label }, index) => (
            <span key={index} class="tick" style={{ left: `${left}%` }}>
              {label}
            </span>
          ))}
          {data.workers.map(({ name, rows, bars }) => (
            <section key={name}>
              <h2>{name}</h2>
              <div style={{ height: `${rows * ROW_HEIGHT}px` }}>
                {bars.map(({ task, role, kind, label, row, left, width }, index) => (
                  <a
                    key={index}
                    href={linkTo({ task })}
                    title={label}
                    class={classes('lane', kind, task === selected && 'selected', !found.has(task) && 'dim')}
                    style={{ top: `${row * ROW_HEIGHT}px`, left: `${left}%`, width: `${width}%` }}
                  >
                    {width * zoom > NARROWEST_LABELLED && `${task} · ${role}`}
                  </a>
                ))}
              </div>
            </section>
          ))}
        </div>
      </div>
    </>
  );
}
