import { floats, ints } from '../../graph/arrays.js';
import type { Graph } from '../../graph/graph.js';
import type { Paths } from '../search.js';
import { loadWeights, settleOn } from './kernel.js';
import { CLOSED, onwardFrom, TARGET, UNRELAXED } from './labels.js';

/**
 * Lightest paths on a dense graph, from sources that may be added at any time. Paths pass through no leaf. The search
 * keeps distances alone, which takes no branches, and a path is worked out from them when it is asked for.
 */
export class DenseSearch {
  readonly #graph: Graph;
  readonly #weights: Float64Array;
  readonly #labels: Float64Array;
  readonly #half: number;
  readonly #sources: number[] = [];
  /** A source that is yet to be relaxed, or −1. */
  #first = -1;

  constructor(graph: Graph, weights: Float64Array) {
    const { size, forwarders } = graph;
    const half = (size + 3) & ~3;
    this.#graph = graph;
    this.#weights = weights;
    this.#half = half;
    this.#labels = floats(2 * half)
      .fill(Infinity, 0, size)
      .fill(UNRELAXED, half, half + forwarders);
  }

  /** By node. Each is too long by a trace for every hop, and those beyond the last target may be too long by more. */
  get distance(): Float64Array {
    return this.#labels.subarray(0, this.#graph.size);
  }

  distanceTo(node: number): number {
    return this.#labels[node];
  }

  /** Paths may start at a leaf. A target that becomes a source is no target any more. */
  addSource(node: number): this {
    if (this.#labels[node] === 0) return this;
    this.#labels[node] = 0;
    this.#labels[this.#half + node] = UNRELAXED;
    this.#sources.push(node);
    this.#first = node;
    return this;
  }

  addTarget(node: number): void {
    this.#labels[this.#half + node] = TARGET;
  }

  /** Says whether the node was a target. */
  removeTarget(node: number): boolean {
    if (this.#labels[this.#half + node] !== TARGET) return false;
    this.#labels[this.#half + node] = node < this.#graph.forwarders ? UNRELAXED : CLOSED;
    return true;
  }

  /** Searches as far as the nearest target, and returns it. If none can be reached it searches all, and returns −1. */
  nearestTarget(): number {
    const first = this.#first;
    this.#first = -1;
    return settleOn(this.#labels, this.#graph, this.#weights, first);
  }

  /** Searches the whole graph. There must be no target. */
  finish(): this {
    this.nearestTarget();
    return this;
  }

  /** Once all is searched: the paths to some nodes. On those, the distances are the plain sums of the weights. */
  pathsTo(nodes: ArrayLike<number>): Paths {
    const { size } = this.#graph;
    const weights = loadWeights(this.#graph, this.#weights);
    const distance = floats(size);
    distance.set(this.distance);
    const previous = ints(size).fill(-1);
    for (const source of this.#sources) previous[source] = source;
    const way = ints(size);
    for (let i = 0; i < nodes.length; i++) {
      let length = 0;
      for (let v = nodes[i]; previous[v] < 0 && distance[v] < Infinity; v = previous[v]) {
        previous[v] = this.#previous(v, weights);
        way[length++] = v;
      }
      while (length > 0) {
        const v = way[--length];
        distance[v] = distance[previous[v]] + weights[previous[v] * size + v];
      }
    }
    return { distance, previous };
  }

  /** The nodes from `node` back to a source. The search must have come as far. */
  pathBack(node: number): number[] {
    const weights = loadWeights(this.#graph, this.#weights);
    const path = [node];
    for (let v = node; this.#labels[v] > 0; path.push(v)) v = this.#previous(v, weights);
    return path;
  }

  /** The node before one that is reached and no source. Of several that would do: the newest source, else the lowest. */
  #previous(node: number, weights: Float64Array): number {
    const { size, forwarders, isSymmetric } = this.#graph;
    const labels = this.#labels;
    const sources = this.#sources;
    const distance = labels[node];
    // The arcs into a node are a column of the matrix. Its row is quicker to read, if that holds the same.
    const first = isSymmetric ? node * size : node;
    const stride = isSymmetric ? 1 : size;
    for (let i = sources.length - 1, base = onwardFrom(0); i >= 0; i--)
      if (base + weights[first + stride * sources[i]] === distance) return sources[i];
    for (let u = 0, arc = first; u < forwarders; u++, arc += stride)
      if (weights[arc] <= distance && onwardFrom(labels[u]) + weights[arc] === distance) return u;
    return -1;
  }
}
