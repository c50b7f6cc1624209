import { floats, ints, lowerBound } from './arrays.js';
import type { Graph } from './graph.js';

/** A sort key holds a rough weight above an arc's place, within the 53 bits of a double. */
const PLACES = 2 ** 22;
const GRADES = 2 ** 30;

/** Each node's arcs to forwarders, lightest first. A node's are sorted when first needed. */
export class Nearby {
  /** Those of `u` start at `graph.start[u]`. */
  readonly arcs: Int32Array;
  /** Where each node's arcs end, plus 1; 0 until they are sorted. */
  readonly #ends: Int32Array;
  readonly #graph: Graph;
  readonly #weights: Float64Array;

  constructor(graph: Graph, weights: Float64Array) {
    this.arcs = ints(graph.to.length);
    this.#ends = ints(graph.size);
    this.#graph = graph;
    this.#weights = weights;
  }

  /** Sorts the arcs of `node`, if need be, and returns where they end. */
  end(node: number): number {
    return (this.#ends[node] || this.#sort(node)) - 1;
  }

  #sort(node: number): number {
    const { start, to, forwarders } = this.#graph;
    const weights = this.#weights;
    const first = start[node];
    const end = lowerBound(to, forwarders, first, start[node + 1]);
    let heaviest = Number.MIN_VALUE;
    for (let arc = first; arc < end; arc++) {
      if (weights[arc] > heaviest && weights[arc] < Infinity) heaviest = weights[arc];
    }
    // Plain numbers sort several times faster than anything with a comparator.
    const keys = floats(end - first);
    for (let i = 0; i < keys.length; i++) {
      keys[i] = Math.floor((weights[first + i] / heaviest) * GRADES) * PLACES + i;
    }
    keys.sort();
    let count = 0;
    for (; count < keys.length && keys[count] < Infinity; count++) {
      this.arcs[first + count] = first + keys[count] - Math.floor(keys[count] / PLACES) * PLACES;
    }
    this.#ends[node] = first + count + 1;
    return this.#ends[node];
  }
}

const cache = new WeakMap<Float64Array, Nearby>();

/** Kept with a graph that lasts. */
export function nearby(graph: Graph, weights: Float64Array): Nearby {
  if (!graph.lasting) return new Nearby(graph, weights);
  let lists = cache.get(weights);
  if (!lists) {
    lists = new Nearby(graph, weights);
    cache.set(weights, lists);
  }
  return lists;
}
