/**
 * Tells connections that they have been replaced. One that connects again as soon as it hears that would replace
 * the other, which might do the same, without end. So what a notice causes is told later.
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
