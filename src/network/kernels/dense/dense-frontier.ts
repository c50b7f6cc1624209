import { floats } from '../../graph/arrays.js';
import type { Graph } from '../../graph/graph.js';
import { lenient } from '../tolerance.js';
import { DenseSearch } from './dense-search.js';

/** A target whose nearest tree node is too far from the root, with a search back from it. */
interface SlowTarget {
  readonly search: DenseSearch;
  /** The nearest tree node from which it is on time, or −1; and the distance between. */
  from: number;
  distance: number;
}

/**
 * A frontier on a dense graph: one search, to which each tree node is a further source. Under a delay bound the weights
 * must be the delays. That search knows nothing of the bound, and a target whose path proves too slow gets its own.
 */
export class DenseFrontier {
  readonly #graph: Graph;
  readonly #search: DenseSearch;
  readonly #maxDelay: number;
  /** The tree's forwarders; and by node, the delay from the root. */
  readonly #treeNodes: number[] = [];
  readonly #treeDelay: Float64Array;
  readonly #slow = new Map<number, SlowTarget>();
  #left: number;

  constructor(graph: Graph, weights: Float64Array, targets: Int32Array, maxDelay: number) {
    this.#graph = graph;
    this.#search = new DenseSearch(graph, weights);
    this.#maxDelay = lenient(maxDelay);
    this.#treeDelay = floats(graph.size);
    this.#left = targets.length;
    for (let i = 0; i < targets.length; i++) this.#search.addTarget(targets[i]);
  }

  add(node: number, delay: number): void {
    if (this.#search.removeTarget(node)) this.#left--;
    if (this.#slow.size > 0) this.#slow.delete(node);
    if (node >= this.#graph.forwarders) return;
    this.#search.addSource(node);
    this.#treeNodes.push(node);
    this.#treeDelay[node] = delay;
    if (this.#slow.size > 0) for (const slow of this.#slow.values()) this.#offer(slow, node);
  }

  nextPath(): number[] | undefined {
    const search = this.#search;
    for (;;) {
      const target = this.#left > 0 ? search.nearestTarget() : -1;
      const distance = target < 0 ? Infinity : search.distanceTo(target);
      const slowPath = this.#slow.size > 0 ? this.#takeSlow(distance) : undefined;
      if (slowPath || target < 0) return slowPath;
      search.removeTarget(target);
      this.#left--;
      const path = search.pathBack(target).reverse();
      if (this.#treeDelay[path[0]] + distance <= this.#maxDelay) return path;
      this.#searchBackFrom(target);
    }
  }

  /** The path to the nearest slow target, if that is lighter than `limit`. */
  #takeSlow(limit: number): number[] | undefined {
    let nearest: SlowTarget | undefined;
    for (const slow of this.#slow.values())
      if (slow.distance < (nearest?.distance ?? limit)) nearest = slow;
    const path = nearest?.search.pathBack(nearest.from);
    if (path) this.#slow.delete(path[path.length - 1]);
    return path;
  }

  /** The search ends at the first tree node that will do, since any later one matters only if it is nearer. */
  #searchBackFrom(target: number): void {
    const { reversed } = this.#graph;
    const search = new DenseSearch(reversed, reversed.delay).addSource(target);
    const slow = { search, from: -1, distance: Infinity };
    const shortest = this.#search.distanceTo(target);
    for (const v of this.#treeNodes)
      if (this.#treeDelay[v] + shortest <= this.#maxDelay) search.addTarget(v);
    for (let v = search.nearestTarget(); v >= 0; v = search.nearestTarget()) {
      if (this.#offer(slow, v)) break;
      search.removeTarget(v);
    }
    this.#slow.set(target, slow);
  }

  /** Says whether a tree node is now the best from which to reach a slow target. */
  #offer(slow: SlowTarget, node: number): boolean {
    const distance = slow.search.distanceTo(node);
    if (distance >= slow.distance || this.#treeDelay[node] + distance > this.#maxDelay)
      return false;
    slow.from = node;
    slow.distance = distance;
    return true;
  }
}
