import { ints } from '../graph/arrays.js';
import type { Graph } from '../graph/graph.js';

/** A set of a graph's nodes, which finds the fastest link into it. */
export class NodeSet {
  readonly #graph: Graph;
  readonly #nodes: Int32Array;
  /** By node: its place in `#nodes` counted from 1, or 0. */
  readonly #places: Int32Array;
  #size = 0;

  constructor(graph: Graph) {
    this.#graph = graph;
    this.#nodes = ints(graph.size);
    this.#places = ints(graph.size);
  }

  has(node: number): boolean {
    return this.#places[node] > 0;
  }

  add(node: number): void {
    this.#nodes[this.#size++] = node;
    this.#places[node] = this.#size;
  }

  delete(node: number): void {
    const last = this.#nodes[--this.#size];
    this.#nodes[this.#places[node] - 1] = last;
    this.#places[last] = this.#places[node];
    this.#places[node] = 0;
  }

  /** The fastest arc from `u` to a node in the set whose `rank` is at least `minRank`, or −1. */
  fastestArcFrom(u: number, rank: Float64Array, minRank: number): number {
    const { start, to, delay, dense } = this.#graph;
    const first = start[u];
    let best = -1;
    let least = Infinity;
    if (dense) {
      const nodes = this.#nodes;
      for (let i = 0, size = this.#size; i < size; i++) {
        if (delay[first + nodes[i]] < least && rank[nodes[i]] >= minRank) {
          best = first + nodes[i];
          least = delay[best];
        }
      }
      return best;
    }
    for (let arc = first, end = start[u + 1]; arc < end; arc++) {
      if (delay[arc] < least && this.has(to[arc]) && rank[to[arc]] >= minRank) {
        best = arc;
        least = delay[arc];
      }
    }
    return best;
  }
}
