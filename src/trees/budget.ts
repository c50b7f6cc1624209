/**
 * The work that a search may still do, in steps of about one link looked at. A search only ever asks
 * whether some is left, so a larger budget takes the same steps as a smaller one, and then more.
 */
export class Budget {
  spent = 0;
  readonly #steps: number;

  constructor(steps: number) {
    this.#steps = steps;
  }

  get isLeft(): boolean {
    return this.spent < this.#steps;
  }
}

/** Steps for taking one node through a heap. */
export const HEAP_STEPS = 10;
