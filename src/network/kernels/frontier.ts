import { flagsAt } from '../graph/arrays.js';
import type { Graph } from '../graph/graph.js';
import { DenseFrontier } from './dense/dense-frontier.js';
import { pathBack, Search } from './search.js';
import { SparseFrontier } from './sparse-frontier.js';

/** Under a bound, a `DenseFrontier` finds cheaper paths, but may search all arcs for each target. */
const MAX_SEARCHED_BACK = { nodes: 512, steps: 2 ** 25 } as const;

/** Follows a growing tree, and knows the cheapest way from it to a target that it lacks. */
export interface Frontier {
  /** Takes note of a node in the tree, `delay` from the root. */
  add(node: number, delay: number): void;
  /** The cheapest path within the delay bound, from the tree to a target that it has not yet given. */
  nextPath(): number[] | undefined;
}

export function openFrontier(
  graph: Graph,
  weights: Float64Array,
  targets: Int32Array,
  maxDelay = Infinity,
): Frontier {
  const canSearchBack =
    weights === graph.delay &&
    graph.size <= MAX_SEARCHED_BACK.nodes &&
    targets.length * graph.to.length <= MAX_SEARCHED_BACK.steps;
  if (graph.dense && (maxDelay === Infinity || canSearchBack))
    return new DenseFrontier(graph, weights, targets, maxDelay);
  return maxDelay < Infinity
    ? new BoundedFrontier(graph, weights, targets, maxDelay)
    : new SparseFrontier(graph, weights, targets);
}

/** One search that takes no step past the bound, to which each tree node is a further source. */
class BoundedFrontier implements Frontier {
  readonly #search: Search;
  readonly #wanted: Uint8Array;
  readonly #forwarders: number;
  #left: number;

  constructor(graph: Graph, weights: Float64Array, targets: Int32Array, maxDelay: number) {
    this.#search = new Search(graph, weights, maxDelay);
    this.#wanted = flagsAt(graph.size, targets);
    this.#forwarders = graph.forwarders;
    this.#left = targets.length;
  }

  add(node: number, delay: number): void {
    this.#strike(node);
    if (node < this.#forwarders) this.#search.addSource(node, 0, delay);
  }

  nextPath(): number[] | undefined {
    while (this.#left > 0) {
      const node = this.#search.next();
      if (node < 0) break;
      if (!this.#wanted[node]) continue;
      this.#strike(node);
      return pathBack(this.#search.previous, node).reverse();
    }
    return undefined;
  }

  #strike(node: number): void {
    this.#left -= this.#wanted[node];
    this.#wanted[node] = 0;
  }
}
