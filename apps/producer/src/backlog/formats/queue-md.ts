import { UserError } from '#shared/errors';
import type { Task } from '../backlog.ts';
import type { Draft, Format } from '../format.ts';
import { labelledValues, statedDependencies } from '../labelled-lines.ts';
import type { Splice } from '../source-text.ts';
import { held, statusOfWord } from '../status.ts';
import { identityOfText } from '../syntax/box.ts';
import {
  LABEL_LEVEL,
  lineageOf,
  type Outline,
  plainHeading,
  type Section,
  sectionsWithin,
  textOf,
} from '../syntax/outline.ts';
import { proseAround } from '../syntax/prose.ts';
import { type Row, rowsOf, type StatusWord, statusWordAt } from './queue-md-table.ts';

const HEADING = /^[`[]?([A-Z]+(?:-[A-Z]+)*-\d+(?:-\d+)*[a-z]?)\b[`\]]?[\s:.\p{Pd}]*(.*)$/isu;
const STATUS_LINE = /^\s*[-*+]\s+[*_]*status[*_]*\s*:[*_]*/i;
/** These change as the work goes on, so they do not make it another task. */
const RUNNING_NOTES = /^(?:handoff|related|evidence(?! required)|notes|progress|log)\b/i;

export const queueMd: Format<Outline> = {
  name: 'queue-md',
  recognises: (outline) =>
    taskSectionsOf(outline).some((entry) => entry.status && /^T-\d{4}-/i.test(entry.id)) ||
    (rowsOf(outline).length > 0 && outline.sections.some(({ heading }) => /^ready order/i.test(plainHeading(heading)))),
  read(outline) {
    const rows = new Map<string, Row>();
    for (const row of rowsOf(outline)) {
      const first = rows.get(row.id.toLowerCase());
      if (first) {
        const { file } = outline;
        throw new UserError(
          `${file.locate(row.start)}: "${row.id}" already has a row at ${file.locate(first.start)}. Remove one.`,
        );
      }
      rows.set(row.id.toLowerCase(), row);
    }
    const entries: Entry[] = taskSectionsOf(outline)
      .map((entry) => ({ ...entry, row: rows.get(entry.id.toLowerCase()) }))
      .filter(({ id, status, row }) => status ?? row ?? /^T-/i.test(id));
    const described = new Set(entries.map(({ row }) => row));
    for (const row of rows.values()) if (!described.has(row)) entries.push({ id: row.id, title: row.title, row });
    entries.sort((one, other) => (one.row?.start ?? outline.lines.length) - (other.row?.start ?? outline.lines.length));

    const sections = entries.flatMap(({ own }) =>
      own?.parent ? { start: own.start, end: own.end, section: own.parent } : [],
    );
    const contextOf = proseAround(outline, [...sections, ...rows.values()]);
    return entries.map((entry) => draftOf(outline, entry, contextOf(entry.own?.parent ?? outline.root)));
  },
};

interface Entry {
  id: string;
  title: string;
  own?: Section;
  status?: StatusWord | undefined;
  row?: Row | undefined;
}

function taskSectionsOf(outline: Outline): Entry[] {
  const matches = (section: Section) => section.level < LABEL_LEVEL && HEADING.exec(plainHeading(section.heading));
  return outline.sections.flatMap((own) => {
    const [, id, title = ''] = matches(own) || [];
    if (
      !id ||
      lineageOf(own)
        .slice(1)
        .some((outer) => outer.level > 1 && matches(outer))
    )
      return [];
    const bullets = outline.lines.slice(own.start, firstSubsection(own));
    const index = bullets.findIndex((line) => STATUS_LINE.test(line));
    const column = STATUS_LINE.exec(bullets[index] ?? '')?.[0].length;
    return {
      id,
      title,
      own,
      status: column === undefined ? undefined : statusWordAt(outline, own.start + index, column),
    };
  });
}

const firstSubsection = (own: Section) => own.children.find((child) => child.level < LABEL_LEVEL)?.start ?? own.end;

function draftOf(outline: Outline, { id, title, own, status, row }: Entry, context: string): Draft {
  const text = own ? textOf(outline, own.start + 1, own.end) : '';
  const bullets = own ? textOf(outline, own.start + 1, firstSubsection(own)) : '';
  const lasting = (own?.children ?? []).filter(
    (child) => child.level < LABEL_LEVEL && !RUNNING_NOTES.test(child.heading),
  );
  const words = [row?.status, status].filter((word) => word !== undefined);
  const name = title || labelledValues(bullets, /title/i)[0] || id;
  return {
    id,
    title: name,
    body: [text, row?.remarks].filter(Boolean).join('\n\n'),
    context,
    identity: identityOfText([name, ...lasting.map(({ start, end }) => textOf(outline, start, end))].join('\n')),
    status: statusOf(words),
    dependsOn: statedDependencies(text, new RegExp(String.raw`\b${id.replace(/\d.*/, '')}\d+(?:-\d+)*[a-z]?\b`)),
    validate: lasting
      .filter(({ heading }) => /^validation commands?\b/i.test(plainHeading(heading)))
      .flatMap((section) => commandsIn(outline, section)),
    location: outline.file.locate(own?.start ?? row?.start ?? 0),
    mark: () =>
      words
        .filter(({ word }) => statusOfWord(word).state !== 'done')
        .map(({ start, word }): Splice => ({ file: outline.file, start, end: start + word.length, text: 'done' })),
  };
}

function statusOf([first, second]: StatusWord[]): Task['status'] {
  if (!first) return held('it has no status');
  const status = statusOfWord(first.word);
  if (!second || statusOfWord(second.word).state === status.state) return status;
  return held(`the table says ${first.word}, but its section says ${second.word}`);
}

/** The lines of its code fences, or else its bullets that start with code. */
function commandsIn(outline: Outline, section: Section): string[] {
  const fences = sectionsWithin(section).flatMap((inner) => inner.fences);
  if (fences.length === 0) {
    return textOf(outline, section.start, section.end).match(/(?<=^(?:[-*+]|\d+\.) `)[^`\n]+(?=`)/gm) ?? [];
  }
  return fences.flatMap(splitCommands);
}

/** A command goes on after a backslash or an operator, inside quotes, and to the end of a here-document. */
function splitCommands(script: string): string[] {
  const command =
    /^(?![ \t]*(?:#|$))(?:.*<<-?\s*['"]?(\w+)['"]?[^]*?^\s*\1$|(?:(?:\\|&&|\|)[ \t]*\n|\\.|'[^']*'|"(?:[^"\\]|\\[^])*"|[ \t]#.*|.)+)/gm;
  return (script.match(command) ?? []).map((text) =>
    text
      .replace(/ ?\\[ \t]*\n[ \t]*/g, ' ')
      .trim()
      .replace(/^\$ /, ''),
  );
}
