import { messageOf } from '#shared/errors';

export interface Check {
  name: string;
  status: 'ok' | 'warning' | 'failed' | 'skipped';
  /** What was found and, unless all is well, the fix. */
  detail: string;
}

/** What a check that passed has found. `value` is for the checks that depend on it. */
export interface Finding<T = undefined> {
  detail: string;
  warnings?: readonly string[];
  value?: T;
}

/** Runs checks, and goes on whichever of them fail. */
export class Examination {
  readonly checks: Check[] = [];
  readonly #onCheck: (check: Check) => unknown;

  constructor(onCheck: (check: Check) => unknown) {
    this.#onCheck = onCheck;
  }

  /** A proof fails by throwing the cause and the fix. */
  async check<T>(name: string, prove: () => Finding<T> | Promise<Finding<T>>): Promise<T | undefined> {
    try {
      const { detail, warnings = [], value } = await prove();
      const lines = [detail, ...warnings].filter(Boolean);
      this.#add({ name, status: warnings.length > 0 ? 'warning' : 'ok', detail: lines.join('\n') });
      return value;
    } catch (error) {
      this.#add({ name, status: 'failed', detail: messageOf(error) });
      return undefined;
    }
  }

  skip(names: readonly string[], why: string): void {
    for (const name of names) this.#add({ name, status: 'skipped', detail: why });
  }

  #add(check: Check): void {
    this.checks.push(check);
    this.#onCheck(check);
  }
}
