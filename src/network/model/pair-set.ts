/** Pairs of nodes, by index and without direction. */
export class PairSet {
  /** Each pair stands under both of its nodes. */
  readonly #partners = new Map<number, Set<number>>();

  has(a: number, b: number): boolean {
    return this.#partners.size > 0 && this.#partners.get(a)?.has(b) === true;
  }

  set(a: number, b: number, isIn: boolean): void {
    for (const [node, other] of [
      [a, b],
      [b, a],
    ]) {
      const partners = this.#partners.get(node) ?? new Set();
      if (isIn) partners.add(other);
      else partners.delete(other);
      if (partners.size > 0) this.#partners.set(node, partners);
      else this.#partners.delete(node);
    }
  }

  partnersOf(node: number): number[] {
    return [...(this.#partners.get(node) ?? [])];
  }

  /** Each pair once, the lower index first. */
  pairs(): [number, number][] {
    return [...this.#partners].flatMap(([a, partners]) =>
      [...partners].filter((b) => a < b).map((b): [number, number] => [a, b]),
    );
  }
}
