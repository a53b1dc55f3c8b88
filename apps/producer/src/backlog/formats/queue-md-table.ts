import type { Lines, Outline, Section } from '../syntax/outline.ts';

/** A status as it is written, and its offset in the file. */
export interface StatusWord {
  word: string;
  start: number;
}

export interface Row extends Lines {
  section: Section;
  id: string;
  title: string;
  status: StatusWord | undefined;
  /** Its other cells, each with its column's name. */
  remarks: string;
}

/** The rows of the tables that have an ID and a Status column. Later tables only sum up, if one is the Ready Order. */
export function rowsOf(outline: Outline): Row[] {
  const tables = outline.tables.flatMap(([header, ...rows]) => {
    const names = header?.cells.map((cell) => bare(cell).toLowerCase()) ?? [];
    const id = names.findIndex((name) => /^(?:task )?id$/.test(name));
    if (!header || id === -1 || !names.includes('status')) return [];
    const section = outline.sections.findLast(({ start, end }) => start <= header.line && header.line < end);
    return { header, rows, names, id, section: section ?? outline.root };
  });
  const readyOrder = tables.filter(({ section }) => /ready order/i.test(section.heading));
  return (readyOrder.length > 0 ? readyOrder : tables).flatMap(({ header, rows, names, id, section }) =>
    rows
      .filter(({ cells }) => /\d/.test(cells[id] ?? ''))
      .map(({ line, cells }) => ({
        start: line,
        end: line + 1,
        section,
        id: bare(cells[id] ?? ''),
        title: cells[names.findIndex((name) => name === 'title' || name === 'task')] ?? '',
        status: statusWordAt(outline, line, columnOfCell(outline.lines[line] ?? '', names.indexOf('status'))),
        remarks: cells
          .flatMap((cell, index) =>
            cell && index !== id && !/^(?:order|#|status)$/.test(names[index] ?? '')
              ? `- ${header.cells[index]}: ${cell}`
              : [],
          )
          .join('\n'),
      })),
  );
}

/** The status that starts at or after a column, without its backticks and any remark after it. */
export function statusWordAt({ file, lines }: Outline, line: number, column: number): StatusWord | undefined {
  const [, before = '', word] =
    /^([^\p{L}|]*)(to do|in progress|in review|not \p{L}+|\p{L}+(?:[_-]\p{L}+)*)/iu.exec(
      lines[line]?.slice(column) ?? '',
    ) ?? [];
  return word === undefined ? undefined : { word, start: file.startOfLine(line) + column + before.length };
}

function columnOfCell(line: string, cell: number): number {
  const starts = [...line.matchAll(/(?<!\\)\|/g)].map((bar) => bar.index + 1);
  return (line.trimStart().startsWith('|') ? starts : [0, ...starts])[cell] ?? line.length;
}

const bare = (cell: string) =>
  cell
    .replace(/^\[(.*)\]\(.*\)$/, '$1')
    .replace(/[`*]/g, '')
    .trim();
