import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Clone } from '#shared/git/clone';
import { type NumberClaim, claimFirstFree, claimNumber, runtimeFolder } from '#shared/locks';
import { endStrays } from '../process/supervisor.ts';
import { capture } from './capture.ts';
import { Slot } from './slot.ts';

export type BorrowedSlot = { slot: Slot } & Disposable;

/** The slots that this process holds. It takes more as it needs them, warm ones first. */
export class SlotPool {
  readonly #folder: string;
  readonly #clone: Clone;
  readonly #idle: Slot[] = [];
  readonly #claims: NumberClaim[] = [];

  constructor(folder: string, clone: Clone) {
    this.#folder = folder;
    this.#clone = clone;
  }

  async borrow(): Promise<BorrowedSlot> {
    let slot = this.#idle.pop();
    while (!slot) {
      const claim = await claimFirstFree(this.#claimsFolder);
      const portNumber = await claimFirstFree(join(runtimeFolder(), 'slot-numbers'));
      this.#claims.push(claim, portNumber);
      slot = await this.#open(claim.number, portNumber.number);
    }
    const borrowed = slot;
    // A slot whose work could not be saved stays as it is.
    const giveBack = () => {
      if (!borrowed.state.unsaved) this.#idle.push(borrowed);
    };
    return { slot, [Symbol.dispose]: giveBack };
  }

  /**
   * Saves what dead workers left in their slots, and hands each slot that nobody holds to `visit`.
   * Returns the work trees whose work cannot be saved.
   */
  async rescueAbandoned(visit?: (slot: Slot) => Promise<void>): Promise<string[]> {
    const stuck: string[] = [];
    const names = existsSync(this.#folder) ? readdirSync(this.#folder) : [];
    for (const number of names.filter((name) => /^\d+$/.test(name)).map(Number)) {
      const claim = await claimNumber(this.#claimsFolder, number);
      if (!claim) continue;
      try {
        const slot = await this.#open(number, number);
        if (slot) await visit?.(slot);
        else stuck.push(join(this.#folder, String(number), 'tree'));
      } finally {
        claim.release();
      }
    }
    return stuck;
  }

  close(): void {
    this.#idle.length = 0;
    for (const claim of this.#claims.splice(0)) claim.release();
  }

  /** The slot, ready to be reset; undefined if it holds work that cannot be saved. */
  async #open(number: number, portNumber: number): Promise<Slot | undefined> {
    try {
      const slot = new Slot(join(this.#folder, String(number)), portNumber, this.#clone);
      if (!existsSync(slot.tree)) {
        await slot.wipe();
        return slot;
      }
      await endStrays(slot.workplace);
      const { unsaved } = slot.state;
      if (unsaved) {
        await capture(slot, unsaved, false);
        // That lane may have installed packages of its own.
        slot.remember({ setup: undefined });
      }
      return slot;
    } catch {
      return undefined;
    }
  }

  get #claimsFolder(): string {
    return join(this.#folder, 'claims');
  }
}
