import { floats, ints, range } from '../graph/arrays.js';
import type { Graph } from '../graph/graph.js';
import { DenseSearch } from './dense/dense-search.js';
import { type Paths, Search } from './search.js';

/** Lightest paths from `source` to `targets`, by default to all nodes. Other nodes may lack theirs. */
export function pathsFrom(
  graph: Graph,
  weights: Float64Array,
  source: number,
  targets?: ArrayLike<number>,
): Paths {
  if (!graph.dense) return new Search(graph, weights).addSource(source).finish(targets);
  return new DenseSearch(graph, weights)
    .addSource(source)
    .finish()
    .pathsTo(targets ?? range(graph.size));
}

/** By node, the weight of the lightest path from any of `sources`. It may be too high by rounding. */
export function distancesFrom(
  graph: Graph,
  weights: Float64Array,
  sources: readonly number[],
): Float64Array {
  return searchFrom(graph, weights, sources).distance;
}

function searchFrom(graph: Graph, weights: Float64Array, sources: readonly number[]) {
  const search = graph.dense ? new DenseSearch(graph, weights) : new Search(graph, weights);
  for (const source of sources) search.addSource(source);
  return search.finish();
}

/** For each node, the fewest hops from `source`; infinite where there is no path. */
export function fewestHops(graph: Graph, source: number): Float64Array {
  const hops = floats(graph.delay.length);
  for (let arc = 0; arc < hops.length; arc++)
    hops[arc] = graph.delay[arc] < Infinity ? 1 : Infinity;
  return new Search(graph, hops).addSource(source).finish().distance;
}

/** The searches from one root, each made when it is first needed. */
export class RootPaths {
  readonly #graph: Graph;
  readonly #root: number;
  readonly #targets: Int32Array;
  #fastest: Paths | undefined;
  #fewestHops: Float64Array | undefined;

  constructor(graph: Graph, root: number, targets: Int32Array) {
    this.#graph = graph;
    this.#root = root;
    this.#targets = targets;
  }

  /** The fastest routes to those targets that have one. */
  get fastest(): Paths {
    this.#fastest ??= pathsFrom(this.#graph, this.#graph.delay, this.#root, this.#targets);
    return this.#fastest;
  }

  /** By node, the fewest edges that can lead to it. */
  get fewestHops(): Float64Array {
    this.#fewestHops ??= fewestHops(this.#graph, this.#root);
    return this.#fewestHops;
  }
}

/** For each node, the cost from the nearest of `sources`, and its place among them or −1. */
export function nearestSources(
  graph: Graph,
  sources: readonly number[],
): { distance: Float64Array; nearest: Int32Array } {
  const search = searchFrom(graph, graph.cost, sources);
  const { distance, previous } =
    search instanceof DenseSearch ? search.pathsTo(range(graph.size)) : search;
  const nearest = ints(graph.size).fill(-1);
  for (let i = 0; i < sources.length; i++) nearest[sources[i]] = i;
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
