import { flagsAt, floats, ints } from '../graph/arrays.js';
import { type Graph, MAX_DENSE_NODES } from '../graph/graph.js';
import { NodeHeap } from './heap.js';
import { lenient, TIE } from './tolerance.js';

/** What `listImproved` found, ended by −1. As a constant it spares each access the loads of an address and a length. */
const found = new Int32Array(MAX_DENSE_NODES + 1);

/** Lightest paths from one or more sources, by node. */
export interface Paths {
  /** The weight of the path; infinite where there is none. */
  readonly distance: Float64Array;
  /** The node before this one; a source's is itself, and −1 means no path. */
  readonly previous: Int32Array;
}

/** The nodes from `node` back to the source of its path, or to the first with a parent in `tree`. */
export function pathBack(previous: Int32Array, node: number, tree?: Int32Array): number[] {
  const path = [node];
  for (let v = node; previous[v] !== v && !(tree && tree[v] >= 0); v = previous[v]) {
    path.push(previous[v]);
  }
  return path;
}

/**
 * Dijkstra's algorithm, to which sources may be added at any time. Paths pass through no leaf, take
 * no step that brings their delay past `maxDelay`, and prefer fewer hops in a tie.
 */
export class Search implements Paths {
  readonly distance: Float64Array;
  /** The delay along the path. */
  readonly delay: Float64Array;
  readonly previous: Int32Array;
  /** The nodes on the path: 1 for a source, 0 where there is no path. */
  readonly length: Int32Array;
  readonly #graph: Graph;
  readonly #weights: Float64Array;
  readonly #maxDelay: number;
  readonly #open: NodeHeap;

  constructor(graph: Graph, weights: Float64Array, maxDelay = Infinity) {
    this.distance = floats(graph.size).fill(Infinity);
    this.delay = floats(graph.size).fill(Infinity);
    this.previous = ints(graph.size).fill(-1);
    this.length = ints(graph.size);
    this.#graph = graph;
    this.#weights = weights;
    this.#maxDelay = lenient(maxDelay);
    this.#open = new NodeHeap(graph.size);
  }

  /** A source keeps the distance and delay given here. Paths may start at a leaf. */
  addSource(node: number, distance = 0, delay = 0): this {
    this.distance[node] = distance;
    this.delay[node] = delay;
    this.previous[node] = node;
    this.length[node] = 1;
    this.#open.push(node, distance);
    return this;
  }

  /** A source that gives way to any lighter path. */
  suggestSource(node: number, distance: number): void {
    this.addSource(node, distance);
    this.length[node] = 2;
  }

  /** Settles and returns the nearest open node, or −1. A later source may open it again. */
  next(): number {
    const open = this.#open;
    if (open.size === 0) return -1;
    const u = open.pop();
    if (!this.#forwards(u)) return u;
    const { start, to } = this.#graph;
    const { distance } = this;
    const weights = this.#weights;
    const base = distance[u];
    if (this.#graph.dense) {
      listImproved(weights, start[u], base, distance);
      for (let k = 0, v = found[0]; v >= 0; v = found[++k]) {
        if (this.#relax(u, v, start[u] + v)) open.push(v, distance[v]);
      }
      return u;
    }
    for (let arc = start[u], end = start[u + 1]; arc < end; arc++) {
      const v = to[arc];
      if (base + weights[arc] <= distance[v] * TIE && this.#relax(u, v, arc)) {
        open.push(v, distance[v]);
      }
    }
    return u;
  }

  /** Ends the search, once all sources are added. It may stop when `targets` are settled. */
  finish(targets?: ArrayLike<number>): this {
    const wanted = flagsAt(this.#graph.size, targets ?? []);
    for (let left = targets?.length ?? 1; left > 0; ) {
      const u = this.next();
      if (u < 0) break;
      left -= wanted[u];
      wanted[u] = 0;
    }
    return this;
  }

  #forwards(node: number): boolean {
    return node < this.#graph.forwarders || this.length[node] === 1;
  }

  /** Routes `v` through `u` if that is lighter, or as light with fewer hops. */
  #relax(u: number, v: number, arc: number): boolean {
    const { distance, length } = this;
    const offered = distance[u] + this.#weights[arc];
    const lighter = offered * TIE < distance[v];
    // No node gets nearer than the one before it, so ties cannot close a cycle.
    const shorter = length[u] + 1 < length[v] && distance[u] <= distance[v];
    if (length[v] === 1 || !(lighter || shorter)) return false;
    const delay = this.delay[u] + this.#graph.delay[arc];
    if (delay > this.#maxDelay) return false;
    if (offered < distance[v]) distance[v] = offered;
    this.delay[v] = delay;
    this.previous[v] = u;
    length[v] = length[u] + 1;
    return true;
  }
}

/** Lists the nodes whose distance an arc of a dense row improves on or ties with. A call in this loop would double its time. */
function listImproved(
  weights: Float64Array,
  row: number,
  base: number,
  distance: Float64Array,
): void {
  const tie = TIE;
  let listed = 0;
  for (let v = 0, size = distance.length; v < size; v++) {
    if (base + weights[row + v] < distance[v] * tie) found[listed++] = v;
  }
  found[listed] = -1;
}
