import { floats, ints, lowerBound } from '../graph/arrays.js';
import type { Graph } from '../graph/graph.js';

/** A sort key holds a rough weight above an arc's place, within the 53 bits of a double. */
const PLACES = 2 ** 22;
const GRADES = 2 ** 30;
/** Up to this many arcs, a sort that may turn quadratic beats the built-in one. */
const FEW_ARCS = 128;
const BUCKETS = 128;

/** Each node's arcs to forwarders, lightest first. A node's are sorted when first needed. */
export class Nearby {
  /** Those of `u` start at `graph.start[u]`. */
  readonly arcs: Int32Array;
  /** Where each node's arcs end, plus 1; 0 until they are sorted. */
  readonly #ends: Int32Array;
  readonly #graph: Graph;
  readonly #weights: Float64Array;

  constructor(graph: Graph, weights: Float64Array) {
    this.arcs = graph.allocator.ints(graph.to.length);
    this.#ends = ints(graph.size);
    this.#graph = graph;
    this.#weights = weights;
    graph.onLinkChanged.push((u, v) => {
      this.#ends[u] = this.#ends[v] = 0;
    });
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
    const sort = end - first > FEW_ARCS ? sortMany : sortFew;
    this.#ends[node] = 1 + sort(weights, first, end, heaviest, this.arcs);
    return this.#ends[node];
  }
}

/** Writes the finite arcs of a range to the same range of `arcs`, lightest first, and returns where they end. */
function sortMany(
  weights: Float64Array,
  first: number,
  end: number,
  heaviest: number,
  arcs: Int32Array,
): number {
  // Plain numbers sort several times faster than anything with a comparator.
  const keys = floats(end - first);
  for (let i = 0; i < keys.length; i++) {
    keys[i] = Math.floor((weights[first + i] / heaviest) * GRADES) * PLACES + i;
  }
  keys.sort();
  let count = 0;
  for (; count < keys.length && keys[count] < Infinity; count++) {
    arcs[first + count] = first + keys[count] - Math.floor(keys[count] / PLACES) * PLACES;
  }
  return first + count;
}

const bucketOf = new Int32Array(FEW_ARCS);
const starts = new Int32Array(BUCKETS + 2);

/** The same, by dealing them into buckets, which leaves an insertion sort little to do. */
function sortFew(
  weights: Float64Array,
  first: number,
  end: number,
  heaviest: number,
  arcs: Int32Array,
): number {
  for (let bucket = 0; bucket < BUCKETS + 2; bucket++) starts[bucket] = 0;
  for (let arc = first; arc < end; arc++) {
    const weight = weights[arc];
    // Light arcs lie closest together.
    const bucket = weight < Infinity ? (Math.sqrt(weight / heaviest) * (BUCKETS - 1)) | 0 : BUCKETS;
    bucketOf[arc - first] = bucket;
    starts[bucket + 1]++;
  }
  for (let bucket = 0; bucket < BUCKETS; bucket++) starts[bucket + 1] += starts[bucket];
  const finiteEnd = first + starts[BUCKETS];
  for (let arc = first; arc < end; arc++) arcs[first + starts[bucketOf[arc - first]]++] = arc;
  for (let i = first + 1; i < finiteEnd; i++) {
    const arc = arcs[i];
    let place = i;
    for (; place > first && weights[arcs[place - 1]] > weights[arc]; place--)
      arcs[place] = arcs[place - 1];
    arcs[place] = arc;
  }
  return finiteEnd;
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
