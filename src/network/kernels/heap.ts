import { floats, ints } from '../graph/arrays.js';

/**
 * A binary min-heap of nodes whose keys can be lowered in place. Searches need that, and no heap of
 * mnemonist's offers it.
 */
export class NodeHeap {
  size = 0;
  readonly #nodes: Int32Array;
  readonly #keys: Float64Array;
  /** By node: its place counted from 1, or 0 when it is not in the heap. */
  readonly #places: Int32Array;

  constructor(nodes: number) {
    this.#nodes = ints(nodes + 1);
    this.#keys = floats(nodes + 1);
    this.#places = ints(nodes);
  }

  /** The least key. The heap must not be empty. */
  get least(): number {
    return this.#keys[1];
  }

  /** The node with that key. */
  get nearest(): number {
    return this.#nodes[1];
  }

  /** Adds a node, or lowers its key if it is in the heap. */
  push(node: number, key: number): void {
    const nodes = this.#nodes;
    const keys = this.#keys;
    const places = this.#places;
    let place = places[node] || ++this.size;
    while (place > 1 && keys[place >> 1] > key) {
      const above = place >> 1;
      keys[place] = keys[above];
      nodes[place] = nodes[above];
      places[nodes[place]] = place;
      place = above;
    }
    keys[place] = key;
    nodes[place] = node;
    places[node] = place;
  }

  /** Removes the node with the least key. The heap must not be empty. */
  pop(): number {
    const nodes = this.#nodes;
    const keys = this.#keys;
    const places = this.#places;
    const top = nodes[1];
    const last = nodes[this.size];
    const key = keys[this.size];
    const size = --this.size;
    let place = 1;
    for (let below = 2; below <= size; below = 2 * place) {
      // The entry just past the end is the one being placed, so it is safe to compare with.
      below += +(keys[below + 1] < keys[below]);
      if (keys[below] >= key) break;
      keys[place] = keys[below];
      nodes[place] = nodes[below];
      places[nodes[place]] = place;
      place = below;
    }
    keys[place] = key;
    nodes[place] = last;
    places[last] = place;
    places[top] = 0;
    return top;
  }

  clear(): void {
    while (this.size > 0) this.#places[this.#nodes[this.size--]] = 0;
  }
}
