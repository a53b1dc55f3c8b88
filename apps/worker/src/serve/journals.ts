import { appendFileSync, mkdirSync } from 'node:fs';
import type { Privacy } from '#shared/privacy/privacy';
import { RedactingLog } from '#shared/privacy/redacting-log';
import { type Project, taskLogPath } from '#shared/project';
import type { Activity } from '#shared/protocol/presence';
import { head, oneLine, printable } from '#shared/text';
import type { Journal, Step } from '../journal.ts';

interface Parts {
  project: Project;
  now(): number;
  onChange(): void;
}

export interface JournalOptions {
  /** Absent for landings and checks, which share one log. */
  taskId: string | undefined;
  privacy: Privacy;
  /** Gets each piece of redacted log as well. */
  forward?: (text: string) => void;
}

/** Keeps each task's log, and the list of what this worker is doing. */
export class Journals {
  readonly #parts: Parts;
  readonly #activities = new Set<Activity>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  get activities(): Activity[] {
    return [...this.#activities];
  }

  open(options: JournalOptions): Journal {
    const parts = this.#parts;
    mkdirSync(parts.project.logs, { recursive: true });
    return (step) => {
      const activity: Activity = { ...step, taskId: options.taskId, since: parts.now(), lastOutputAt: parts.now() };
      const log = new RedactingLog(options.privacy, (text) => this.#store(options, activity, text));
      this.#activities.add(activity);
      parts.onChange();
      return {
        write: (text) => {
          activity.lastOutputAt = parts.now();
          log.write(text);
        },
        [Symbol.asyncDispose]: async () => {
          this.#activities.delete(activity);
          parts.onChange();
          // A log that cannot be written, as on a full disk, must not keep the work from being saved.
          await log.end().catch(() => {});
        },
      };
    };
  }

  #store({ taskId, forward }: JournalOptions, activity: Activity, text: string): void {
    const lines = printable(text.replace(/\r\n?/g, '\n')).replace(/\n$/, '').split('\n');
    activity.lastLine =
      head(oneLine(lines.findLast((line) => line.trim())?.slice(0, 1000) ?? ''), 200) || activity.lastLine;
    // Lanes run side by side, so each line says whose it is.
    const label = `[${labelOf(activity)}] `;
    const labelled = `${label}${lines.join(`\n${label}`)}\n`;
    forward?.(labelled);
    appendFileSync(taskLogPath(this.#parts.project, taskId), labelled);
    this.#parts.onChange();
  }
}

const labelOf = ({ phase, agent, candidate }: Step) =>
  [phase, agent, candidate && `#${candidate}`].filter(Boolean).join(' ');
