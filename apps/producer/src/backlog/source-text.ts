import { isUtf8 } from 'node:buffer';
import { UserError } from '#shared/errors';
import type { BacklogFiles } from './backlog.ts';
import { refuseLargeBacklog, refuseManyItems } from './limits.ts';

/** A replacement of part of `file.text`. */
export interface Splice {
  file: SourceText;
  start: number;
  end: number;
  text: string;
}

export async function readSourceText(files: BacklogFiles, path: string): Promise<SourceText | undefined> {
  const bytes = await files.read(path);
  if (!bytes) return undefined;
  refuseLargeBacklog(path, bytes.length);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new UserError(`${path} is not UTF-8 text. Save it as UTF-8.`);
  return new SourceText(path, bytes.toString());
}

/** A file as parsers see it, with no BOM and only \n, that can still be edited without disturbing either. */
export class SourceText {
  readonly path: string;
  readonly text: string;
  readonly #saved: string;
  #lineStarts: number[] | undefined;

  constructor(path: string, saved: string) {
    this.path = path;
    this.#saved = saved;
    this.text = saved.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
    refuseManyItems(path, this.text);
  }

  /** Lines count from 0. */
  startOfLine(line: number): number {
    return this.#starts()[line] ?? this.text.length;
  }

  lineAt(offset: number): number {
    const starts = this.#starts();
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.startOfLine(middle) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  locate(line: number): string {
    return `${this.path}:${line + 1}`;
  }

  errorAt(offset: number, problem: string): UserError {
    return new UserError(`${this.locate(this.lineAt(offset))}: ${problem}`);
  }

  /** The file as it was saved, changed only by the splices. New lines end like the file's first. */
  edit(splices: Splice[]): Buffer {
    const savedStarts = lineStartsOf(this.#saved);
    const lineEnd = /\r\n?|\n/.exec(this.#saved)?.[0] ?? '\n';
    const savedOffset = (offset: number) => {
      const line = this.lineAt(offset);
      const bom = line === 0 && this.#saved.startsWith('\uFEFF') ? 1 : 0;
      return (savedStarts[line] ?? 0) + bom + offset - this.startOfLine(line);
    };
    let edited = '';
    let position = 0;
    for (const { start, end, text } of splices.toSorted((one, other) => one.start - other.start)) {
      edited += this.#saved.slice(position, savedOffset(start)) + text.replaceAll('\n', lineEnd);
      position = savedOffset(end);
    }
    return Buffer.from(edited + this.#saved.slice(position));
  }

  #starts(): number[] {
    this.#lineStarts ??= lineStartsOf(this.text);
    return this.#lineStarts;
  }
}

function lineStartsOf(text: string): number[] {
  const starts = [0];
  const lineEnd = /\r\n?|\n/g;
  while (lineEnd.test(text)) starts.push(lineEnd.lastIndex);
  return starts;
}
