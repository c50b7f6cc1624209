import { floats } from '../../network/graph/arrays.js';

/**
 * The heaviest edge on the way between any two nodes of a cheapest spanning tree, in constant time.
 * Nodes are known by their place in Prim's order.
 */
export class Bottlenecks {
  /** At `level * size + i`: the heaviest of the 2^level edges from place `i` on. */
  readonly #heaviest: Float64Array;
  readonly #size: number;

  /** `edges[i]` is the weight by which the node at place `i` joined. */
  constructor(edges: ArrayLike<number>) {
    const size = edges.length;
    const levels = 32 - Math.clz32(size);
    const heaviest = floats(levels * size);
    heaviest.set(edges);
    for (let level = 1; level < levels; level++) {
      const half = 1 << (level - 1);
      const below = (level - 1) * size;
      for (let i = 0; i + 2 * half <= size; i++) {
        heaviest[below + size + i] = Math.max(heaviest[below + i], heaviest[below + i + half]);
      }
    }
    this.#heaviest = heaviest;
    this.#size = size;
  }

  between(a: number, b: number): number {
    if (a === b) return 0;
    const first = Math.min(a, b);
    const last = Math.max(a, b);
    const level = 31 - Math.clz32(last - first);
    const row = level * this.#size;
    return Math.max(this.#heaviest[row + first + 1], this.#heaviest[row + last + 1 - (1 << level)]);
  }

  /** Writes `between(from, place)` for every place. */
  fillRow(from: number, row: Float64Array): void {
    const edges = this.#heaviest;
    row[from] = 0;
    for (let i = from + 1; i < this.#size; i++) row[i] = Math.max(edges[i], row[i - 1]);
    for (let i = from; i > 0; i--) row[i - 1] = Math.max(edges[i], row[i]);
  }
}
