import { clearScreenDown, moveCursor } from 'node:readline';
import cliTruncate from 'cli-truncate';
import { createLogUpdate } from 'log-update';
import stringWidth from 'string-width';
import { divertSayings } from '../cli/output.ts';
import { paint } from './format.ts';

export interface Size {
  columns: number;
  rows: number;
}

const FRAME_MS = 200;
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

/** A frame at the foot of stderr, with lines scrolling above it. All is drawn on a timer, so a line costs only a push. */
export class LiveScreen {
  readonly #stream = process.stderr;
  readonly #update = createLogUpdate(this.#stream);
  readonly #frameFor: (size: Size) => string[];
  readonly #timer = setInterval(() => this.#draw(), FRAME_MS);
  readonly #diversion = divertSayings((line) => this.#waiting.push(line));
  #waiting: string[] = [];
  #shown: string[] = [];
  #frames = 0;

  constructor(frameFor: (size: Size) => string[]) {
    this.#frameFor = frameFor;
    this.#stream.on('resize', this.#resize);
    process.on('exit', this.close);
    this.#draw();
  }

  /** Unlike what is said, this keeps its colours and is cut to one row. */
  print(line: string): void {
    this.#waiting.push(cliTruncate(line, Math.max(1, this.#stream.columns - 1)));
  }

  readonly close = (): void => {
    clearInterval(this.#timer);
    this.#diversion[Symbol.dispose]();
    this.#stream.off('resize', this.#resize);
    process.off('exit', this.close);
    this.#makeWay();
    this.#update.done();
  };

  #draw(): void {
    if (this.#waiting.length > 0) this.#makeWay();
    // The last column and the last row stay free: writing to either makes some terminals scroll.
    const size = { columns: Math.max(1, this.#stream.columns - 1), rows: Math.max(1, this.#stream.rows - 1) };
    const [first, ...rest] = this.#frameFor(size);
    const spinner = paint('cyan', SPINNER.charAt(this.#frames++ % SPINNER.length), this.#stream);
    this.#shown = [`${spinner} ${first}`, ...rest].slice(0, size.rows).map((line) => cliTruncate(line, size.columns));
    this.#update(this.#shown.join('\n'));
  }

  #makeWay(): void {
    this.#update.clear();
    if (this.#waiting.length > 0) this.#stream.write(`${this.#waiting.join('\n')}\n`);
    this.#waiting = [];
  }

  /** A narrower terminal has wrapped the frame onto more rows than log-update knows of. */
  readonly #resize = (): void => {
    const columns = Math.max(1, this.#stream.columns);
    const extra = this.#shown.reduce((sum, line) => sum + Math.max(0, Math.ceil(stringWidth(line) / columns) - 1), 0);
    this.#update.clear();
    moveCursor(this.#stream, 0, -extra);
    clearScreenDown(this.#stream);
    this.#draw();
  };
}
