import { flags, floats, ints } from './arrays.js';
import type { Graph } from './graph.js';
import { type Paths, Search } from './search.js';

/** Two tables of this many nodes, one by delay and one by cost, hold 10.5 MB. */
const MAX_TABLE_NODES = 512;

/** Lightest paths between all pairs, at `source * size + node`. A row is filled when first needed. */
export class PathTable {
  readonly distance: Float64Array;
  readonly delay: Float64Array;
  readonly #previous: Int32Array;
  readonly #filled: Uint8Array;
  readonly #rows: Paths[] = [];
  readonly #graph: Graph;
  readonly #weights: Float64Array;

  constructor(graph: Graph, weights: Float64Array) {
    const { size } = graph;
    this.distance = floats(size * size);
    this.delay = floats(size * size);
    this.#previous = ints(size * size);
    this.#filled = flags(size);
    this.#graph = graph;
    this.#weights = weights;
  }

  fill(sources: ArrayLike<number>): void {
    for (let i = 0; i < sources.length; i++) if (!this.#filled[sources[i]]) this.row(sources[i]);
  }

  row(source: number): Paths {
    if (!this.#filled[source]) {
      const search = new Search(this.#graph, this.#weights).addSource(source).finish();
      const from = source * this.#graph.size;
      const until = from + this.#graph.size;
      this.distance.set(search.distance, from);
      this.delay.set(search.delay, from);
      this.#previous.set(search.previous, from);
      this.#filled[source] = 1;
      this.#rows[source] = {
        distance: this.distance.subarray(from, until),
        delay: this.delay.subarray(from, until),
        previous: this.#previous.subarray(from, until),
      };
    }
    return this.#rows[source];
  }
}

/** By the weights of a graph, so a table dies with its graph when the network changes. */
const tables = new WeakMap<Float64Array, PathTable>();

/**
 * The table of a graph on which one pays: a whole, dense network of moderate size. The answer never
 * depends on what is filled, so neither does the choice of a kernel, nor the tree.
 */
export function pathTable(graph: Graph, weights: Float64Array): PathTable | undefined {
  if (!graph.lasting || !graph.dense || graph.size > MAX_TABLE_NODES) return undefined;
  let table = tables.get(weights);
  if (!table) {
    table = new PathTable(graph, weights);
    tables.set(weights, table);
  }
  return table;
}

/** Lightest paths from `source` to `targets`, by default to all nodes. Do not write to them. */
export function pathsFrom(
  graph: Graph,
  weights: Float64Array,
  source: number,
  targets?: ArrayLike<number>,
): Paths {
  return (
    pathTable(graph, weights)?.row(source) ??
    new Search(graph, weights).addSource(source).finish(targets)
  );
}

/** For each node, the cost to the nearest of `sources`, and its place among them or −1. */
export function nearestSources(
  graph: Graph,
  sources: readonly number[],
): { distance: Float64Array; nearest: Int32Array } {
  const nearest = ints(graph.size).fill(-1);
  if (pathTable(graph, graph.cost) || sources.length === 0) {
    const distance = floats(graph.size).fill(Infinity);
    for (let i = 0; i < sources.length; i++) {
      const row = pathsFrom(graph, graph.cost, sources[i]).distance;
      for (let v = 0; v < row.length; v++) {
        if (row[v] >= distance[v]) continue;
        distance[v] = row[v];
        nearest[v] = i;
      }
    }
    return { distance, nearest };
  }
  const search = new Search(graph, graph.cost);
  for (let i = 0; i < sources.length; i++) {
    search.addSource(sources[i]);
    nearest[sources[i]] = i;
  }
  const { distance, previous } = search.finish();
  spreadAlong(previous, nearest);
  return { distance, nearest };
}

/** Gives every node that has a path the label of its source. Other nodes' labels must be −1. */
export function spreadAlong(previous: Int32Array, labels: Int32Array): void {
  for (let node = 0; node < previous.length; node++) {
    if (previous[node] < 0) continue;
    let known = node;
    while (labels[known] < 0) known = previous[known];
    for (let v = node; v !== known; v = previous[v]) labels[v] = labels[known];
  }
}
