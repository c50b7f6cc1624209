/**
 * Calls `onClose('replaced')` without recursion. A game may connect again inside that call, and so replace the
 * connection that has just replaced it. The call for that second replacement waits for the next tick.
 */
export class Replacements {
  #isTelling = false;
  readonly #postponed: (() => void)[] = [];

  tell(notice: () => void): void {
    if (this.#isTelling) {
      this.#postponed.push(() => this.tell(notice));
      return;
    }
    this.#isTelling = true;
    try {
      notice();
    } finally {
      this.#isTelling = false;
    }
  }

  /** To be called in each tick. */
  takePostponed(): (() => void)[] {
    return this.#postponed.splice(0);
  }
}
