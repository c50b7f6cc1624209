import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';

/** The seeded generator behind every random choice. */
export class Random {
  readonly #generator: { next(): number };

  constructor(seed: number) {
    const generator = xoroshiro128plus(seed);
    // Nearby seeds start out with nearly equal draws; a jump parts them.
    generator.jump();
    this.#generator = generator;
  }

  /** Uniform in [0, 1). */
  float(): number {
    return (this.#generator.next() >>> 0) / 2 ** 32;
  }

  /** Uniform among 0 to `count` − 1. */
  below(count: number): number {
    return (this.float() * count) | 0;
  }

  /** Puts a random choice of the items, in random order, in the first `count` places. */
  shuffle<Item>(items: Item[], count = items.length - 1): Item[] {
    for (let i = 0; i < count; i++) {
      const j = i + this.below(items.length - i);
      const item = items[j];
      items[j] = items[i];
      items[i] = item;
    }
    return items;
  }

  /** `count` distinct items in random order, or all of them if there are fewer. */
  sample<Item>(items: Iterable<Item>, count: number): Item[] {
    const pool = [...items];
    return this.shuffle(pool, Math.min(count, pool.length)).slice(0, count);
  }
}
