import type { CSSProperties, ComponentChild } from 'preact';
import type { Layout, NodeId } from '../layout.ts';
import type { Overview, TaskRow } from '../overview.ts';
import { Sign, classes } from './parts.tsx';
import { linkTo } from './route.ts';

/** Past these, cards and edges show less than a map of squares does. */
const MOST_CARDS = 150;
const MOST_EDGES = 600;

const CARD = { width: 204, height: 52 };
const GATE_WIDTH = 10;
const GAP = { x: 40, y: 14 };
const HEADING_HEIGHT = 24;

type Draw = (node: NodeId, style?: CSSProperties) => ComponentChild;

export function Graph({ run, found, selected }: { run: Overview; found: Set<TaskRow>; selected: string | undefined }) {
  const { tasks, layout } = run;
  const isDense = tasks.length > MOST_CARDS || layout.edges.length > MOST_EDGES;
  const chosen = selected === undefined ? undefined : tasks.findIndex(({ id }) => id === selected);
  const near = new Set(layout.edges.filter(([from, to]) => from === chosen || to === chosen).flat());

  const draw: Draw = (node, style) => {
    const task = tasks[node];
    if (!task) return !isDense && <span key={node} class="gate" style={style} title="The next stage starts here" />;
    const { id, title, state, note } = task;
    const marks = classes(state, id === selected ? 'selected' : near.has(node) && 'near', !found.has(task) && 'dim');
    const link = { href: linkTo({ task: id }), title: `${id}: ${title} (${state})` };
    if (isDense) return <a key={node} {...link} class={`cell ${marks}`} tabIndex={-1} />;
    return (
      <a key={node} {...link} class={`card ${marks}`} style={style}>
        <Sign state={state} />
        <b>{title}</b>
        <small>
          {id} · {note || state}
        </small>
      </a>
    );
  };

  return (
    <div class="graph scroll">
      {isDense ? <Bands layout={layout} draw={draw} /> : <Columns layout={layout} draw={draw} chosen={chosen} />}
      {layout.loose.length > 0 && layout.columns.length > 0 && <h2>Other tasks</h2>}
      <div class={isDense ? 'cells' : 'cards'}>{layout.loose.map((node) => draw(node))}</div>
    </div>
  );
}

function Columns({ layout, draw, chosen }: { layout: Layout; draw: Draw; chosen: NodeId | undefined }) {
  const { columns, edges } = layout;
  if (columns.length === 0) return null;
  const above = columns.some(({ stage }) => stage) ? HEADING_HEIGHT : 0;
  const boxes = new Map<NodeId, { left: number; top: number; width: number; height: number }>();
  const headings = [];
  let left = 0;
  for (const [index, { stage, nodes }] of columns.entries()) {
    const width = nodes.every((node) => node < 0) ? GATE_WIDTH : CARD.width;
    for (const [row, node] of nodes.entries())
      boxes.set(node, { left, top: above + row * (CARD.height + GAP.y), width, height: CARD.height });
    if (stage && stage !== columns[index - 1]?.stage) headings.push(<h2 style={inPixels({ left, width })}>{stage}</h2>);
    left += width + GAP.x;
  }
  const rows = Math.max(...columns.map(({ nodes }) => nodes.length));
  const size = { width: left - GAP.x, height: above + rows * (CARD.height + GAP.y) };
  const curve = (from: NodeId, to: NodeId) => {
    const [a, b] = [boxes.get(from), boxes.get(to)];
    if (!a || !b) return '';
    const [y1, y2, bend] = [a.top + a.height / 2, b.top + b.height / 2, b.left - GAP.x / 2];
    return `M${a.left + a.width} ${y1}H${b.left - GAP.x}C${bend} ${y1} ${bend} ${y2} ${b.left} ${y2}`;
  };
  return (
    <div class="columns" style={inPixels(size)}>
      <svg {...size} aria-hidden="true">
        {edges.map(([from, to]) => (
          <path
            key={`${from} ${to}`}
            d={curve(from, to)}
            class={classes((from === chosen || to === chosen) && 'near')}
          />
        ))}
      </svg>
      {headings}
      {[...boxes].map(([node, box]) => draw(node, inPixels(box)))}
    </div>
  );
}

const inPixels = (lengths: Record<string, number>): CSSProperties =>
  Object.fromEntries(Object.entries(lengths).map(([name, length]) => [name, `${length}px`]));

/** A group per column, in reading order. */
function Bands({ layout, draw }: { layout: Layout; draw: Draw }) {
  const bands = layout.columns.filter(({ nodes }) => nodes.some((node) => node >= 0));
  return (
    <div class="bands">
      {bands.map(({ stage, nodes }, index) => (
        <section key={index}>
          {(stage || nodes.length > 3) && <h2>{stage ?? `Step ${index + 1}`}</h2>}
          <div class="cells">{nodes.map((node) => draw(node))}</div>
        </section>
      ))}
    </div>
  );
}
