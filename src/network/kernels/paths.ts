import { floats, ints } from '../graph/arrays.js';
import type { Graph } from '../graph/graph.js';
import { type Paths, Search } from './search.js';

/** The searches from all nodes of a graph of this size hold 5 MB for each kind of weight. */
const MAX_CACHED_NODES = 512;
/** From up to this many sources, cached searches are quicker to combine than one more is to run. */
const FEW_SOURCES = 4;

/** By the weights of a graph, and by source. */
const searches = new WeakMap<Float64Array, Map<number, Paths>>();

function keepsSearches({ lasting, dense, size }: Graph): boolean {
  return lasting && dense && size <= MAX_CACHED_NODES;
}

/** Lightest paths from `source` to `targets`, by default to all nodes. Do not write to them. */
export function pathsFrom(
  graph: Graph,
  weights: Float64Array,
  source: number,
  targets?: ArrayLike<number>,
): Paths {
  const known = keepsSearches(graph) && searches.get(weights)?.get(source);
  if (known) return known;
  const search = new Search(graph, weights).addSource(source).finish(targets);
  if (!keepsSearches(graph)) return search;
  if (!searches.has(weights)) {
    searches.set(weights, new Map());
    graph.onLinkChanged.push(() => searches.get(weights)?.clear());
  }
  const { distance, delay, previous } = search;
  const paths = { distance: distance.slice(), delay: delay.slice(), previous: previous.slice() };
  searches.get(weights)?.set(source, paths);
  return paths;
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
  const nearest = ints(graph.size).fill(-1);
  if (sources.length <= (keepsSearches(graph) ? FEW_SOURCES : 0)) {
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
